#include "tools/bundle/capture/recorder.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "fixtures/driver/tap.h"
#include "fixtures/probe/capture_layout.h"
#include "reports/render/escape.h"
#include "tools/bundle/capture/sources.h"

namespace gb10 {

Recorder& Recorder::install(Path folder) {
  static Recorder recorder(std::move(folder));
  installed = &recorder;
  tapDriver(intercept);
  tapUserConv(callConv);
  return recorder;
}

void Recorder::caseBegins(const Trial& /*trial*/) { script_.emplace(folder_); }

void Recorder::enters(Stage stage) {
  // A library that opens the driver itself goes past the tap.
  if (script_ && awaitsLaunch_ && stage != Stage::kLaunch)
    script_->giveUp("a library launches the case's kernels");
  awaitsLaunch_ = stage == Stage::kLaunch;
  if (script_) script_->enter(stage);
}

void Recorder::pausesCapture(bool isPaused) {
  if ((isPaused ? pauses_++ : --pauses_) == 0) std::swap(script_, pausedScript_);
}

void Recorder::compiles(const Build& build, Target target) { saveSources(folder_, build, target); }

void Recorder::attaches(std::string_view name, std::string_view text) {
  saveInside(folder_, name, text);
}

void Recorder::describesProgram(const std::function<void(Script&)>& write) {
  outputs_.clear();
  write(script_.emplace(folder_));
}

void Recorder::uses(const Image& image) {
  const std::string name = capture::fileOfImage(image.info.sha256, image.cubin.has_value());
  saveInside(folder_, name, asText(image.bytes));
  images_.emplace_back(image.bytes, name);
}

void Recorder::allocated(const GuardedBuffer& buffer) {
  if (!script_) return;
  const std::string name = script_->newName("buffer");
  script_->add(fmt::format("const CUdeviceptr {} = {};  // {} bytes", name,
                           script_->address(buffer.address()), buffer.size()));
  script_->nameMemory(buffer.address(), buffer.size(), name);
  buffers_.emplace_back(buffer.address(), buffer.address() + buffer.size());
}

CUresult Recorder::callConv(const UserConvCall& call) {
  std::optional<Script>& script = installed->script_;
  if (!script) return call.make();
  installed->awaitsLaunch_ = false;
  if (script->isOpen()) script->addCall(convStatement(call, *script));
  const CUresult result = call.make();
  if (result != CUDA_SUCCESS) script->endAt(errorName(result));
  return result;
}

bool Recorder::isGuardBand(CUdeviceptr address, size_t bytes) const {
  return std::ranges::any_of(buffers_, [&](const auto& buffer) {
    return address + bytes == buffer.first || address == buffer.second;
  });
}

void Recorder::downloaded(CUdeviceptr address, ByteView bytes) {
  if (isGuardBand(address, bytes.size())) {
    script_->addCall(fmt::format("expectUntouched({}, {}, {:#x});", script_->address(address),
                                 bytes.size(), kPoison));
    if (findOverwritten(bytes, address)) script_->mark(capture::kMismatch);
    return;
  }
  const std::string name = script_->download(script_->address(address), bytes.size());
  const std::string captured = script_->data(bytes, "captured");
  if (script_->isOpen())
    outputs_.push_back({name, bytes.data(), {bytes.begin(), bytes.end()}, captured});
}

void Recorder::compares(std::string_view what, ByteView actual, ByteView expected,
                        size_t elementBytes) {
  if (!script_ || actual.empty() || actual.size() != expected.size()) return;
  // Equal bytes do not say which output is meant, since two may both be poison. The place does.
  for (auto output = outputs_.rbegin(); output != outputs_.rend(); ++output) {
    const size_t offset =
        reinterpret_cast<uintptr_t>(actual.data()) - reinterpret_cast<uintptr_t>(output->place);
    if (offset > output->bytes.size() || actual.size() > output->bytes.size() - offset ||
        !std::ranges::equal(actual, ByteView(output->bytes).subspan(offset, actual.size()))) {
      continue;
    }
    script_->add(fmt::format("expectEqual({}, {}, {}, {}, {});", cppString(what), output->name,
                             offset, script_->data(expected, "expected"), elementBytes));
    output->comparedBytes += actual.size();
    if (!std::ranges::equal(actual, expected)) script_->mark(capture::kMismatch);
    return;
  }
}

void Recorder::caseEnded() {
  for (const Output& output : outputs_) {
    if (output.comparedBytes >= output.bytes.size()) continue;
    script_->add(fmt::format("compareWithCapture({}, {});", output.name, output.captured));
    script_->mark(capture::kOwnCheck);
  }
  script_.reset();
}

}  // namespace gb10
