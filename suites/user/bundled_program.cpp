#include <fmt/format.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/capture_layout.h"
#include "fixtures/probe_file/page_edges.h"
#include "reports/render/escape.h"
#include "suites/user/bundled_case.h"
#include "support/redaction.h"

namespace gb10::probe_file {
namespace {

using Check = UserBuffer::Check;
using Kind = UserArgument::Kind;

std::string extentText(Dim3 extent) {
  return fmt::format("{{{}, {}, {}}}", extent.x, extent.y, extent.z);
}

/// Writes statements for standalone/replay_probe.h, and attaches the files that they name.
class ProgramWriter {
 public:
  ProgramWriter(Case& test, const Invocation& invocation) : test_(test), invocation_(invocation) {}

  void declareKernel(const char* variable, const Subject& subject) {
    add("const CUfunction {} = loadKernel(\"{}\", {});", variable,
        capture::fileOfImage(subject.image->info.sha256, subject.image->cubin.has_value()),
        cppString(subject.info().name));
  }

  void declareBuffers() {
    add("Buffers buffers({{");
    for (size_t index = 0; const UserBuffer& buffer : invocation_.buffers) {
      const std::string fill = attach(buffer, buffer.fill, fmt::format("input{}", index));
      const std::string expected =
          buffer.check == Check::kValues
              ? attach(buffer, buffer.expected, fmt::format("expected{}", index))
          : buffer.check == Check::kUnchanged ? fill
          : buffer.check == Check::kReference ? "kFromReference"
                                              : "nullptr";
      add("    {{{}, kTypes.at(\"{}\"), {}, /*fill*/ {}, /*expected*/ {}, /*absolute*/ {}, "
          "/*relative*/ {}}},",
          cppString(redacted(buffer.name)), buffer.type.name, buffer.count, fill, expected,
          buffer.tolerance.absolute, buffer.tolerance.relative);
      ++index;
    }
    add("}});");
  }

  /// A function `name` that launches the kernel in `variable` and waits for it.
  void declareRun(const char* name, const char* variable, const KernelCall& call) {
    const LaunchShape& shape = call.shape;
    std::vector<std::string> attributes;
    if (const auto& cluster = shape.cluster)
      attributes.push_back(fmt::format("cluster({}, {}, {})", cluster->x, cluster->y, cluster->z));
    if (shape.cooperative) attributes.emplace_back("flag(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1)");
    add("const auto {} = [&] {{", name);
    add("  run({}, /*grid*/ {}, /*block*/ {}, /*shared*/ {}, /*non-portable*/ {}, {{{}}}, {{",
        variable, extentText(shape.grid), extentText(shape.block), shape.sharedBytes,
        shape.nonPortableCluster, fmt::join(attributes, ", "));
    for (const Parameter& parameter : call.parameters) add("      {},", parameterText(parameter));
    add("  }});");
    add("}};");
  }

  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    steps_ += "  " + fmt::format(format, std::forward<Values>(values)...) + '\n';
  }

  const std::string& steps() const { return steps_; }

 private:
  std::string attach(const UserBuffer& buffer, const Contents& contents, const std::string& name) {
    if (!contents) return "nullptr";
    const std::string path = fmt::format("{}/{}.bin", capture::kData, name);
    Capture(test_).attach(path, asText(buffer.bytesOf(contents)));
    return '"' + path + '"';
  }

  std::string slotText(const Parameter::Slot& slot) const {
    if (slot.kind == Kind::kAddress) {
      return fmt::format("buffers.address({}){}", slot.index,
                         slot.offsetBytes != 0 ? fmt::format(" + {}", slot.offsetBytes) : "");
    }
    const TensorMap& map = invocation_.maps[slot.index];
    const std::string encoded = fmt::format(
        "tensorMap(/*type*/ {}, {}, buffers.address({}), /*dims*/ {{{}}}, /*strides*/ {{{}}}, "
        "/*box*/ {{{}}}, /*element strides*/ {{{}}}, /*swizzle*/ {}, /*fill*/ {})",
        static_cast<int>(map.type), map.dims.size(), map.buffer, fmt::join(map.dims, ", "),
        fmt::join(map.strides, ", "), fmt::join(map.box, ", "), fmt::join(map.elementStrides, ", "),
        static_cast<int>(map.swizzle), static_cast<int>(map.fill));
    return slot.kind == Kind::kTensorMap ? encoded : "onDevice(value(" + encoded + "))";
  }

  std::string parameterText(const Parameter& parameter) const {
    const std::vector<Parameter::Slot>& slots = parameter.slots;
    if (slots.size() == 1 &&
        parameter.bytes.size() ==
            (slots[0].kind == Kind::kTensorMap ? sizeof(CUtensorMap) : sizeof(CUdeviceptr))) {
      return "value(" + slotText(slots[0]) + ')';
    }
    std::string text = fmt::format("fromHex(\"{:02x}\")", fmt::join(parameter.bytes, ""));
    for (const Parameter::Slot& slot : slots)
      text += fmt::format("\n            .with({}, {})", slot.at, slotText(slot));
    return text;
  }

  Case& test_;
  const Invocation& invocation_;
  std::string steps_;
};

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
                     const std::optional<Subject>& reference) {
  // The suite would not launch it, and its recorded calls stop where it does.
  if (subject.image->foreign && !test.settings().exploratory) return;
  const Invocation invocation =
      invocationOf(test, file, subject, reference, mostSharedBytesOnRecord(test, subject));
  if (dataBytesOf(invocation.buffers) > capture::kMostDataBytes) {
    return Capture(test).forgoProgram(
        fmt::format("the case has more than {} MiB of data", capture::kMostDataBytes >> 20));
  }
  ProgramWriter writer(test, invocation);
  writer.declareKernel("kernel", subject);
  if (reference) writer.declareKernel("reference", *reference);
  writer.declareBuffers();
  writer.declareRun("runKernel", "kernel", invocation.call);
  if (reference) {
    writer.declareRun("runReference", "reference", *invocation.reference);
    writer.add("buffers.fill();\n  runReference();\n  buffers.keepAsExpected();");
  }
  writer.add("buffers.fill();\n  runKernel();");
  const Params& params = test.point().params;
  if (file.expectation(params).outcome == Outcome::kOk) writer.add("buffers.check();");
  for (const Placement& placement : placementsFor(params, invocation.buffers)) {
    writer.add("buffers.fill(AtEdge{{{}, /*ends there*/ {}, /*gap*/ {}, /*alignment*/ {}}});",
               placement.buffer, placement.endsAtEdge, placement.gapBytes, placement.alignment);
    writer.add("runKernel();\n  buffers.check();");
  }
  Capture(test).describeProgram("replay_probe.h", writer.steps());
}

}  // namespace gb10::probe_file
