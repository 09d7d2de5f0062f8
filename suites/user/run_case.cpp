#include "suites/user/run_case.h"

#include <fmt/core.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/capture_layout.h"
#include "fixtures/toolchain/nvrtc.h"
#include "suites/user/blame/helper_kernels.h"
#include "suites/user/bundled_case.h"
#include "suites/user/checked_buffers.h"
#include "support/redaction.h"

namespace gb10::probe_file {
namespace {

void launch(Case& test, const Kernel& kernel, const KernelCall& call, DeviceBuffers& buffers) {
  const std::vector<Argument> arguments = buffers.argumentsOf(call);
  blame::fillSharedMemory(test, kPoison);
  test.enqueue(kernel, call.shape, arguments);
}

blame::Origin originOf(const Subject& subject, Target target) {
  // Patched code is not what any compiler made.
  if (subject.image != subject.original) return {};
  const Program& program = subject.program;
  blame::Origin origin{program.ptx(target)};
  if (program.kind != Program::Kind::kCuda) return origin;
  Build forDebugging = program.build;
  forDebugging.options.emplace_back("-G");
  origin.debugBuild = [forDebugging, target] { return forDebugging.compile(target).image; };
  return origin;
}

void attachWrongOutput(Case& test, const Invocation& invocation, const blame::Answer& answer) {
  for (size_t index = 0; index < invocation.buffers.size(); ++index) {
    const auto piece = answer.pieces.find(index);
    if (piece != answer.pieces.end() && !piece->second.empty() &&
        piece->second.size() <= capture::kMostDataBytes / answer.pieces.size()) {
      Capture(test).attach(fmt::format("{}/captured-buffer{}.bin", capture::kData, index),
                           asText(piece->second));
    }
  }
}

/// The same launch has worked with its buffers in the usual places, so a fault is this one's doing.
void launchAtEdge(Case& test, const Kernel& kernel, const Invocation& invocation,
                  DeviceBuffers& buffers, const Placement& placement) {
  buffers.place(placement);
  launch(test, kernel, invocation.call, buffers);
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
  launch(test, kernel, invocation.call, buffers);
  test.synchronize();
  if (expectation.outcome != Outcome::kOk) return;

  std::optional<DeviceBuffers> references;
  if (reference) {
    test.record("reference", reference->program.kernel);
    const Kernel other = test.kernel(reference->image, reference->info().name);
    references.emplace(test, invocation);
    launch(test, other, *invocation.reference, *references);
    test.synchronize();
  }
  CheckedBuffers checked(test, invocation, buffers, references);
  blame::Answer answer = checked.collect();
  std::string where;
  for (const Placement& placement : placementsFor(params, invocation.buffers)) {
    if (!answer.isRight) break;
    launchAtEdge(test, kernel, invocation, buffers, placement);
    answer = checked.collect();
    where = fmt::format("with {}: ", placement.describe(invocation.buffers));
  }
  if (answer.isRight) return test.compared();
  test.mismatch(where + checked.errors());
  if (test.settings().sabotage || subject.image->foreign) return;

  blame::Experiment experiment(test, kernel, invocation.call.shape, checked);
  const blame::Finding finding = blame::findSuspect(
      experiment, answer, originOf(subject, test.target()), /*isRecording=*/false);
  if (Capture(test).isOn()) {
    describeProgram(test, file, subject, reference, finding);
    attachWrongOutput(test, invocation, answer);
  }
  blame::record(test, finding);
}

}  // namespace gb10::probe_file
