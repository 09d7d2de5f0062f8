#include <fmt/format.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/capture_layout.h"
#include "fixtures/probe_file/page_edges.h"
#include "reports/render/escape.h"
#include "suites/user/bundled_case.h"
#include "suites/user/bundled_launch.h"
#include "support/redaction.h"

namespace gb10::probe_file {
namespace {

using Check = UserBuffer::Check;
using Kind = UserArgument::Kind;

/// For standalone/replay_probe.h.
void declareBuffers(Script& script, const std::vector<UserBuffer>& buffers) {
  script.add("Buffers buffers({");
  for (const UserBuffer& buffer : buffers) {
    const std::string fill =
        buffer.fill ? script.file(buffer.bytesOf(buffer.fill), "input") : "nullptr";
    const std::string expected = buffer.check == Check::kValues
                                     ? script.file(buffer.bytesOf(buffer.expected), "expected")
                                 : buffer.check == Check::kUnchanged ? fill
                                 : buffer.check == Check::kReference ? "kFromReference"
                                 : buffer.check == Check::kFinite    ? "kFinite"
                                                                     : "nullptr";
    script.add(
        fmt::format("    {{{}, kTypes.at(\"{}\"), {}, /*fill*/ {}, /*expected*/ {}, /*absolute*/ "
                    "{}, /*relative*/ {}}},",
                    cppString(redacted(buffer.name)), buffer.type.name, buffer.count, fill,
                    expected, buffer.tolerance.absolute, buffer.tolerance.relative));
  }
  script.add("});");
}

std::string slotText(Script& script, const Invocation& invocation, const Parameter::Slot& slot) {
  const auto addressOf = [](size_t buffer) { return fmt::format("buffers.address({})", buffer); };
  if (slot.kind == Kind::kAddress)
    return addressOf(slot.index) +
           (slot.offsetBytes != 0 ? fmt::format(" + {}", slot.offsetBytes) : "");
  const TensorMap& map = invocation.maps[slot.index];
  script.enter(Stage::kConfigure);
  const std::string encoded = script.encode(map.request(), addressOf(map.buffer));
  return slot.kind == Kind::kTensorMap ? encoded : "onDevice(value(" + encoded + "))";
}

std::vector<std::string> argumentsOf(Script& script, const Invocation& invocation,
                                     const KernelCall& call) {
  std::vector<std::string> arguments;
  for (const Parameter& parameter : call.parameters) {
    const std::vector<Parameter::Slot>& slots = parameter.slots;
    if (slots.size() == 1 &&
        parameter.bytes.size() ==
            (slots[0].kind == Kind::kTensorMap ? sizeof(CUtensorMap) : sizeof(CUdeviceptr))) {
      arguments.push_back("value(" + slotText(script, invocation, slots[0]) + ')');
      continue;
    }
    std::string& text = arguments.emplace_back(script.data(parameter.bytes, "argument"));
    for (const Parameter::Slot& slot : slots)
      text += fmt::format(".with({}, {})", slot.at, slotText(script, invocation, slot));
  }
  return arguments;
}

uint64_t dataBytesOf(const std::vector<UserBuffer>& buffers) {
  uint64_t bytes = 0;
  for (const UserBuffer& buffer : buffers) {
    if (buffer.fill) bytes += buffer.bytes();
    if (buffer.check == Check::kValues) bytes += buffer.bytes();
  }
  return bytes;
}

}  // namespace

void describeProgram(Case& test, ProbeFile& file, const Subject& subject,
                     const std::optional<Subject>& reference, const blame::Finding& finding) {
  // The suite would not launch it, and its recorded calls stop where it does.
  if (subject.image->foreign && !test.settings().exploratory) return;
  const Invocation invocation =
      invocationOf(test, file, subject, reference, mostSharedBytesOnRecord(test, subject));
  if (dataBytesOf(invocation.buffers) > capture::kMostDataBytes) {
    return Capture(test).forgoProgram(
        fmt::format("the case has more than {} MiB of data", capture::kMostDataBytes >> 20));
  }
  const Params& params = test.point().params;
  Capture(test).describeProgram("replay_probe.h", [&](Script& script) {
    const BundledKernel kernel(test, script, *subject.image, subject.info().name, finding);
    declareBuffers(script, invocation.buffers);
    if (reference) {
      const BundledKernel other(test, script, *reference->image, reference->info().name);
      script.add("buffers.fill();");
      other.launch(invocation.reference->shape,
                   argumentsOf(script, invocation, *invocation.reference));
      script.add("buffers.keepAsExpected();");
    }
    script.add("const auto runAndCheck = [&](std::optional<AtEdge> edge) {");
    kernel.runAndCheck([&] {
      script.add("buffers.fill(edge);");
      kernel.launch(invocation.call.shape, argumentsOf(script, invocation, invocation.call));
      if (file.expectation(params).outcome == Outcome::kOk) script.add("buffers.check();");
    });
    script.add("};\n  runAndCheck({});");
    for (const Placement& placement : placementsFor(params, invocation.buffers)) {
      script.add(fmt::format(
          "runAndCheck(AtEdge{{{}, /*ends there*/ {}, /*gap*/ {}, /*alignment*/ {}}});",
          placement.buffer, placement.endsAtEdge, placement.gapBytes, placement.alignment));
    }
  });
}

}  // namespace gb10::probe_file
