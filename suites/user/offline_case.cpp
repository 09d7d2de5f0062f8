#include <fmt/core.h>

#include "fixtures/cubin/device_fit.h"
#include "fixtures/cubin/ptx.h"
#include "fixtures/golden/launch_rules.h"
#include "fixtures/toolchain/ptxas.h"
#include "suites/user/bundled_case.h"
#include "suites/user/run_case.h"

namespace gb10::probe_file {
namespace {

/// The most that the Programming Guide gives any device with the non-portable attribute.
constexpr unsigned kLargestCluster = 16;

/// Goes through the stages that a driver would, and ends the case where it would refuse.
class Forecast {
 public:
  Forecast(Case& test, const Expectation& expected)
      : test_(test), expected_(expected), sm_(test.target().sm) {}

  void load(const Subject& subject) {
    test_.enter(Stage::kLoad);
    if (const auto& cubin = subject.image->cubin) {
      if (const auto why = whyCubinIsRefused(cubin->target, sm_)) refuse(Stage::kLoad, *why);
    } else {
      assemble(std::string(asText(subject.image->bytes)));
    }
    test_.enter(Stage::kFunction);
    if (const auto why = whyLookupIsRefused(subject.info(), sm_)) refuse(Stage::kFunction, *why);
  }

  void launch(const KernelInfo& kernel, const LaunchShape& shape) {
    static const LaunchRules rules = LaunchRules::of(sm_);
    test_.enter(Stage::kConfigure);
    if (const auto refusal = rules.refusalOfSharedMemory(kernel, shape.sharedBytes))
      refuse(Stage::kConfigure, refusal->reason, refusal->errorName());
    test_.enter(Stage::kLaunch);
    const PlannedLaunch planned{shape.grid, shape.block, shape.cluster, shape.sharedBytes,
                                shape.cooperative};
    const unsigned largest =
        shape.nonPortableCluster ? kLargestCluster : LaunchRules::kPortableCluster;
    if (const auto refusal = rules.refusalOf(kernel, planned, largest))
      refuse(Stage::kLaunch, refusal->reason, refusal->errorName());
    if (kernel.usesTcgen05 && !hasTcgen05(sm_))
      refuse(Stage::kLaunch, "it uses tcgen05, which the PTX ISA does not give that target");
    if (clusterOf(kernel, planned).count() > LaunchRules::kPortableCluster)
      test_.unsupported("Only the GPU can tell whether it takes a cluster of more than 8 blocks.");
    if (kernel.stub == KernelInfo::Stub::kTrap && expected_.outcome == Outcome::kOk)
      test_.refused(
          "all that the kernel does there is to trap, as an architecture guard leaves it");
  }

 private:
  /// The driver compiles PTX for the device, whatever older target it names.
  void assemble(const std::string& ptx) {
    if (const auto why = whyPtxIsRefused(readPtx(ptx).target, sm_)) refuse(Stage::kLoad, *why);
    static const Ptxas assembler(runSettings().ptxas);
    const Assembly assembly = assembler.assemble(ptx, Target::nativeTo(sm_));
    if (assembly.status != Assembly::Status::kAccepted) refuse(Stage::kLoad, assembly.message);
  }

  /// The rules say where a driver refuses, but not always with which error.
  [[noreturn]] void refuse(Stage stage, const std::string& reason, std::string_view error = {}) {
    test_.refused(fmt::format("on sm_{}, {}", sm_, reason),
                  expected_.stage == stage ? expected_.cudaError : error);
  }

  Case& test_;
  const Expectation& expected_;
  int sm_;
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
  if (test.isCaptured()) attachProbeFile(test, file);

  const Subject subject = subjectOf(test, file);
  if (asksTheDriver) return test.record("not_checked", "the refusal, which needs the driver");
  const std::optional<Subject> reference = referenceOf(test, file);
  const Invocation invocation =
      invocationOf(test, file, subject, reference, mostSharedBytesOnRecord(test, subject));
  Forecast forecast(test, expected);
  forecast.load(subject);
  forecast.launch(subject.info(), invocation.call.shape);
  if (!reference) return;
  test.record("reference", reference->program.kernel);
  forecast.load(*reference);
  forecast.launch(reference->info(), invocation.reference->shape);
}

}  // namespace gb10::probe_file
