#include "tools/bundle/capture/recorder.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "fixtures/driver/tap.h"
#include "fixtures/toolchain/nvrtc.h"
#include "reports/render/escape.h"
#include "support/redaction.h"
#include "support/text.h"
#include "tools/bundle/capture/layout.h"

namespace gb10 {
namespace {

/// Keeps an include such as "../x.h" from leading out of the folder.
void saveInside(const Path& folder, const Path& name, std::string_view text) {
  const Path normal = name.lexically_normal();
  const bool leaves = normal.is_absolute() || normal.string().starts_with("..");
  writeFileAtomically(folder / (leaves ? name.filename() : normal), text, Durability::kUnsynced);
}

}  // namespace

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
  if (awaitsLaunch_ && stage != Stage::kLaunch)
    script_->giveUp("a library launches the case's kernels");
  awaitsLaunch_ = stage == Stage::kLaunch;
  stage_ = stage;
}

void Recorder::compiles(const Build& build, Target target) {
  const Source& source = build.source();
  const Path folder =
      folder_ / capture::kSources / source.sha256().substr(0, capture::kShortHashDigits);
  saveInside(folder, source.name, source.text);
  for (const auto& [name, text] : source.headers) saveInside(folder, name, text);
  std::vector<std::string> words;
  for (const std::string& flag : build.flags()) {
    // The user's headers have been saved, and nvcc knows its own.
    if (!flag.starts_with("-I")) words.push_back(shellQuoted(redactedOption(flag)));
  }
  const std::string options = join(words, " ");
  const std::string arch = build.ptx ? target.ptxName() : target.name();
  saveInside(folder, fmt::format("compile-{}-{:04x}.sh", arch, stableHash(options) & 0xFFFF),
             fmt::format("#!/bin/sh\n# The suite used NVRTC {}. With nvcc:\nnvcc -x cu -std=c++20 "
                         "-I. {} -arch={} {} {}\n",
                         nvrtcRelease(), build.ptx ? "-ptx" : "-cubin", arch, options,
                         shellQuoted("./" + source.name)));
}

void Recorder::attaches(std::string_view name, std::string_view text) {
  saveInside(folder_, name, text);
}

void Recorder::uses(const Image& image) {
  const std::string name = fmt::format("{}/{}.{}", capture::kImages,
                                       image.info.sha256.substr(0, capture::kShortHashDigits),
                                       image.cubin ? "cubin" : "ptx");
  saveInside(folder_, name, asText(image.bytes));
  images_.emplace_back(image.bytes, name);
}

void Recorder::allocated(const GuardedBuffer& buffer) {
  const std::string name = script_->newName("buffer");
  script_->add(fmt::format("const CUdeviceptr {} = {};  // {} bytes", name,
                           script_->address(buffer.address()), buffer.size()));
  script_->nameMemory(buffer.address(), buffer.size(), name);
  buffers_.emplace_back(buffer.address(), buffer.address() + buffer.size());
}

void Recorder::addCall(const std::string& statement) {
  if (std::exchange(writtenStage_, stage_) != stage_) {
    script_->add(fmt::format("stage = \"{}\";", nameOf(stage_)));
  }
  script_->add(statement);
}

CUresult Recorder::callConv(const UserConvCall& call) {
  std::optional<Script>& script = installed->script_;
  if (!script) return call.make();
  installed->awaitsLaunch_ = false;
  if (script->isOpen()) installed->addCall(convStatement(call, *script));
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
    addCall(fmt::format("expectUntouched({}, {}, {:#x});", script_->address(address), bytes.size(),
                        kPoison));
    if (findOverwritten(bytes, address)) script_->mark(capture::kMismatch);
    return;
  }
  const std::string name = script_->newName("output");
  addCall(fmt::format("const Data {} = download({}, {});", name, script_->address(address),
                      bytes.size()));
  const std::string captured = script_->data(bytes, "captured");
  if (script_->isOpen())
    outputs_.push_back({name, bytes.data(), {bytes.begin(), bytes.end()}, captured});
}

void Recorder::compares(std::string_view what, ByteView actual, ByteView expected,
                        size_t elementBytes) {
  if (actual.empty() || actual.size() != expected.size()) return;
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
