#include "suites/user/run_case.h"

#include <algorithm>

#include <fmt/core.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe_file/mismatch.h"
#include "suites/user/bundled_case.h"
#include "suites/user/device_buffers.h"
#include "suites/user/subjects.h"
#include "support/redaction.h"
#include "support/text.h"

namespace gb10::probe_file {
namespace {

using Check = UserBuffer::Check;

bool isUntouched(const UserBuffer& buffer, ByteView bytes) {
  if (buffer.fill) return std::ranges::equal(bytes, buffer.bytesOf(buffer.fill));
  return !findOverwritten(bytes);
}

/// All that is wrong with the buffers, or nothing.
std::string findErrors(Case& test, const std::vector<UserBuffer>& wanted,
                       const DeviceBuffers& buffers,
                       const std::optional<DeviceBuffers>& references) {
  std::vector<std::string> errors;
  bool showsNothing = references.has_value();
  for (size_t index = 0; index < wanted.size(); ++index) {
    const UserBuffer& buffer = wanted[index];
    if (buffer.check == Check::kAnything) continue;
    Bytes actual = buffers.read(index);
    // The last byte of the middle element stands for it, whatever the type.
    test.offerToSabotage(std::span(&actual[(buffer.count / 2 + 1) * buffer.type.bytes() - 1], 1));
    const bool fromReference = buffer.check == Check::kReference;
    const Bytes expected =
        fromReference ? references->read(index) : buffer.bytesOf(buffer.expected);
    if (buffer.check == Check::kValues || (fromReference && !isUntouched(buffer, expected)))
      showsNothing = false;

    const std::string mismatch =
        describeMismatch(buffer.type, actual, expected, buffer.tolerance, buffer.fill);
    if (mismatch.empty()) continue;
    errors.push_back(fmt::format(
        "{}{}: {}", redacted(buffer.name),
        buffer.check == Check::kUnchanged ? ", which has no \"expect\" and so must not change" : "",
        mismatch));
  }
  if (showsNothing)
    errors.emplace_back(
        "the reference kernel changed none of the buffers that are compared with it");
  return join(errors, ".\n");
}

/// The same launch has worked with its buffers in the usual places, so a fault is this one's doing.
void launchAtEdge(Case& test, const Kernel& kernel, const Invocation& invocation,
                  DeviceBuffers& buffers, const Placement& placement) {
  buffers.place(placement);
  test.enqueue(kernel, invocation.call.shape, buffers.argumentsOf(invocation.call));
  try {
    test.synchronize();
  } catch (const DriverError& error) {
    const std::string where = placement.describe(invocation.buffers);
    const std::string name = redacted(invocation.buffers[placement.buffer].name);
    if (error.code() == CUDA_ERROR_ILLEGAL_ADDRESS) {
      throw DriverError(
          "cuCtxSynchronize", error.code(),
          fmt::format("the kernel reads or writes {} of {}; it faults with {}",
                      placement.endsAtEdge ? "past the end" : "before the start", name, where));
    }
    if (placement.alignment == kUsualAlignment)
      throw DriverError("cuCtxSynchronize", error.code(), "with " + where);
    test.unsupportedAfterFault(
        fmt::format("With {}, and so aligned to {} bytes, the kernel gave {}. Nothing was found "
                    "before that.",
                    where, placement.alignment, errorName(error.code())),
        "Give that buffer the \"align\" that the kernel needs, so that the check can finish.");
  }
}

}  // namespace

void runUserCase(Case& test, ProbeFile& file) {
  const Params& params = test.point().params;
  const Expectation expectation = file.expectation(params);
  test.expect(expectation);
  if (Capture(test).isOn()) attachProbeFile(test, file);

  const Subject subject = subjectOf(test, file);
  const std::optional<Subject> reference = referenceOf(test, file);
  if (Capture(test).isOn()) describeProgram(test, file, subject, reference);

  const Kernel kernel = test.kernel(subject.image, subject.info().name);
  const unsigned staticBytes = kernel.function->attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  const Invocation invocation =
      invocationOf(test, file, subject, reference, test.device().maxSharedBytes() - staticBytes);
  if (params.find("smem") != nullptr) test.resolve("smem", invocation.call.shape.sharedBytes);
  DeviceBuffers buffers(test, invocation);
  test.launch(kernel, invocation.call.shape, buffers.argumentsOf(invocation.call));
  if (expectation.outcome != Outcome::kOk) return;

  std::optional<DeviceBuffers> references;
  if (reference) {
    test.record("reference", reference->program.kernel);
    const Kernel other = test.kernel(reference->image, reference->info().name);
    references.emplace(test, invocation);
    test.launch(other, invocation.reference->shape, references->argumentsOf(*invocation.reference));
  }
  if (const std::string errors = findErrors(test, invocation.buffers, buffers, references);
      !errors.empty()) {
    return test.mismatch(errors);
  }
  for (const Placement& placement : placementsFor(params, invocation.buffers)) {
    launchAtEdge(test, kernel, invocation, buffers, placement);
    std::string errors = buffers.damageAtEdge();
    if (errors.empty()) errors = findErrors(test, invocation.buffers, buffers, references);
    if (!errors.empty())
      return test.mismatch(
          fmt::format("with {}: {}", placement.describe(invocation.buffers), errors));
  }
  test.compared();
}

}  // namespace gb10::probe_file
