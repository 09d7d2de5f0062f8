#include <fmt/core.h>

#include "fixtures/cubin/ptx.h"
#include "fixtures/golden/launch_rules.h"
#include "fixtures/probe/capture.h"
#include "suites/common/chosen_ptxas.h"
#include "suites/user/bundled_case.h"
#include "suites/user/run_case.h"
#include "support/error.h"
#include "support/memo.h"

namespace gb10::probe_file {
namespace {

/// The most that the Programming Guide gives any device with the non-portable attribute.
constexpr unsigned kLargestCluster = 16;

/// Goes through the stages that a driver would, and ends the case where it would refuse.
class Forecast {
 public:
  Forecast(Case& test, const Expectation& expected)
      : test_(test), expected_(expected), sm_(test.target().sm) {}

  void run(const Subject& subject, const LaunchShape& shape) { launch(load(subject), shape); }

 private:
  KernelInfo load(const Subject& subject) {
    KernelInfo kernel = subject.info();
    test_.enter(Stage::kLoad);
    if (const auto& cubin = subject.image->cubin) {
      if (const auto why = whyCubinIsRefused(cubin->target, sm_)) refuse(Stage::kLoad, *why);
    } else {
      const KernelInfo* const assembled = assemble(*subject.image).findKernel(kernel.name);
      if (assembled != nullptr) kernel.registers = assembled->registers;
    }
    test_.enter(Stage::kFunction);
    if (const auto why = rules_.whyLookupIsRefused(kernel)) refuse(Stage::kFunction, *why);
    return kernel;
  }

  void launch(const KernelInfo& kernel, const LaunchShape& shape) {
    test_.enter(Stage::kConfigure);
    if (const auto refusal = rules_.refusalOfSharedMemory(kernel, shape.sharedBytes))
      refuse(Stage::kConfigure, refusal->reason, refusal->errorName());
    test_.enter(Stage::kLaunch);
    const PlannedLaunch planned{shape.grid, shape.block, shape.cluster, shape.sharedBytes,
                                shape.cooperative};
    const unsigned largest =
        shape.nonPortableCluster ? kLargestCluster : LaunchRules::kPortableCluster;
    if (const auto refusal = rules_.refusalOf(kernel, planned, largest))
      refuse(Stage::kLaunch, refusal->reason, refusal->errorName());
    if (const auto why = rules_.whyInstructionsAreForeign(kernel)) refuse(Stage::kLaunch, *why);
    if (clusterOf(kernel, planned).count() > LaunchRules::kPortableCluster)
      test_.unsupported("Only the GPU can tell whether it takes a cluster of more than 8 blocks.");
    if (kernel.stub == KernelInfo::Stub::kTrap && expected_.outcome == Outcome::kOk)
      test_.refused(
          "all that the kernel does there is to trap, as an architecture guard leaves it");
  }

  /// The driver compiles PTX for the device, whatever older target it names.
  const CubinInfo& assemble(const Image& image) {
    const std::string ptx(asText(image.bytes));
    if (const auto why = whyPtxIsRefused(readPtx(ptx).target, sm_)) refuse(Stage::kLoad, *why);
    const Ptxas& assembler = chosenPtxas(test_.settings());
    const Assembly assembly = assembler.assemble(ptx, Target::nativeTo(sm_));
    if (assembly.status != Assembly::Status::kAccepted) refuse(Stage::kLoad, assembly.message);
    static Memo<Image> cubins;
    const Image& made = cubins.get(image.info.sha256, [&] {
      const Compilation built = assembler.build(ptx, Target::nativeTo(sm_), "-O3");
      if (!built.succeeded) throw EnvironmentError(built.log);
      return makeImage(asBytes(built.image), {});
    });
    return made.cubin.value();
  }

  /// The rules say where a driver refuses, but not always with which error.
  [[noreturn]] void refuse(Stage stage, const std::string& reason, std::string_view error = {}) {
    const std::string detail = fmt::format("on sm_{}, {}", sm_, reason);
    if (expected_.stage != stage || expected_.cudaError.empty()) test_.refused(detail, error);
    if (error.empty()) test_.record("not_checked", "the error's name, which needs the driver");
    if (error.empty() || error == expected_.cudaError) test_.refused(detail, expected_.cudaError);
    test_.unsupported(
        fmt::format("It is refused: {}. That should give {}, and the file expects {}. Only the "
                    "GPU can tell which is right.",
                    detail, error, expected_.cudaError));
  }

  Case& test_;
  const Expectation& expected_;
  int sm_;
  const LaunchRules& rules_ = LaunchRules::of(sm_);
};

}  // namespace

void checkOffline(Case& test, ProbeFile& file) {
  Expectation expected = file.expectation(test.params());
  // What a driver makes of an edited cubin is the very question that such a file asks.
  const bool asksTheDriver = file.patch(test.target()) && expected.outcome == Outcome::kRefused &&
                             expected.stage >= Stage::kLoad;
  if (asksTheDriver) {
    expected = {.stage = Stage::kPatch, .basis = expected.basis, .source = expected.source};
  } else if (expected.outcome == Outcome::kOk) {
    expected.stage = Stage::kLaunch;
  }
  test.expect(expected);
  if (Capture(test).isOn()) attachProbeFile(test, file);

  const Subject subject = subjectOf(test, file);
  if (asksTheDriver) return test.record("not_checked", "the refusal, which needs the driver");
  const std::optional<Subject> reference = referenceOf(test, file);
  const Invocation invocation =
      invocationOf(test, file, subject, reference, mostSharedBytesOnRecord(test, subject));
  Forecast forecast(test, expected);
  forecast.run(subject, invocation.call.shape);
  if (!reference) return;
  test.record("reference", reference->program.kernel);
  forecast.run(*reference, invocation.reference->shape);
}

}  // namespace gb10::probe_file
