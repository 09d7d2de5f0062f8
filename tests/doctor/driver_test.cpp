// The driver, as `doctor` and `run` tell of it.

#include "fixtures/driver/start_failure.h"
#include "reports/report_file.h"
#include "support/redaction.h"
#include "tests/common/runs.h"
#include "tests/doctor/machine.h"

namespace gb10 {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Driver : public Machine {
 protected:
  Report run(int status, const std::vector<std::string>& more = {}) {
    const ProcessResult result = box.cts(baselineRun(more));
    EXPECT_EQ(result.status.code, status) << result.output << result.errors;
    return readReport(box.path("report.json"));
  }

  /// Both commands must give the remedy. Gives the run's report.
  Report expectRemedy(const std::string& remedy) {
    EXPECT_THAT(findings(), ElementsAre("problem driver"));
    EXPECT_EQ(last.status.code, 1);
    EXPECT_THAT(firstFinding("remedy"), HasSubstr(remedy));
    Report report = run(3);
    EXPECT_THAT(report.stopAdvice, HasSubstr(remedy));
    EXPECT_EQ(schemaErrors(box.path("report.json")), "");
    return report;
  }
};

TEST_F(Driver, AHealthyOneGetsNoAlarm) {
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_EQ(last.status.code, 0);
  EXPECT_EQ(answer().at("libcuda").textOr("version"), "580.0.0");
  EXPECT_EQ(answer().at("libcuda").textOr("kind"), "driver");
  EXPECT_EQ(answer().textOr("kernel_module"), "580.0.0");
  EXPECT_EQ(answer().textOr("jit_newest_ptx"), "12.3");
  EXPECT_THAT(box.cts({"doctor"}).output,
              AllOf(HasSubstr("libcuda.so.580.0.0"), HasSubstr("up to PTX 12.3"),
                    HasSubstr("No problem was found")));
}

TEST_F(Driver, ACompatLibraryThatWorksGetsNoAlarm) {
  useDriver("module=580.126.09");
  loadCompatLibrary();
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_EQ(answer().at("libcuda").textOr("kind"), "forward_compatibility");
  EXPECT_EQ(answer().at("libcuda").textOr("path"), "~/cuda/compat/lib.real/libcuda.so.590.48.01");
  EXPECT_EQ(answer().textOr("kernel_module"), "580.126.09");
}

TEST_F(Driver, ARefusedCompatLibraryIsNamedWithTheVersions) {
  for (const std::string error : {"803", "804"}) {
    useDriver("api=13010,module=580.126.09,cuInit=" + error);
    std::filesystem::remove_all(box.path("cuda"));
    loadCompatLibrary();
    const Report report = expectRemedy("Take its folder out of LD_LIBRARY_PATH");
    EXPECT_THAT(report.stopReason,
                AllOf(HasSubstr("libcuda.so.590.48.01"), HasSubstr("module is 580.126.09"),
                      HasSubstr("forward-compatibility"),
                      HasSubstr(error == "803" ? "this kernel module" : "this GPU")));
    EXPECT_EQ(factOf(report.environment, "driver", "version"), "590.48.01");
    EXPECT_EQ(factOf(report.environment, "driver", "api_version"), "13.1");
    EXPECT_EQ(factOf(report.environment, "firmware", "kernel_module"), "580.126.09");
    EXPECT_THAT(box.read("report.json"), Not(HasSubstr(box.path("cuda").string())));
  }
}

TEST_F(Driver, AnUpgradeWithoutARebootIsToldToReboot) {
  useDriver("cuInit=803,module=575.64.03");
  expectRemedy("reboot");
}

TEST_F(Driver, CtestsReportHasTheRemedyAndTheVersionsToo) {
  useDriver("cuInit=803,module=575.64.03");
  ASSERT_EQ(box.cts({"ctest-dir", "folder"}).status.code, 0);
  EXPECT_NE(box.run({"ctest", "--test-dir", "folder", "-R", "launch/Baseline"}).status.code, 0);
  const Report report = readReport(box.path("folder/reports/report.json"));
  EXPECT_THAT(report.stopAdvice, HasSubstr("reboot"));
  EXPECT_EQ(factOf(report.environment, "driver", "version"), "580.0.0");
  EXPECT_EQ(factOf(report.environment, "firmware", "kernel_module"), "575.64.03");
}

TEST_F(Driver, TheStubIsNamedAndItsRemedyWorks) {
  const Path stub = findInToolkit("lib64/stubs/libcuda.so");
  if (stub.empty()) GTEST_SKIP() << "The toolkit has no stub.";
  const std::string without = loadAsDriver(stub, "stubs/libcuda.so");
  const Report report = expectRemedy("Take its folder out of LD_LIBRARY_PATH");
  EXPECT_THAT(report.stopReason, HasSubstr("only for linking"));
  EXPECT_EQ(answer().at("libcuda").textOr("kind"), "stub");
  // The kernel module's version is not the stub's.
  EXPECT_EQ(factOf(report.environment, "driver", "version"), "unknown");
  variable("LD_LIBRARY_PATH") = without;
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Driver, AWrongVisibleDevicesIsNamedAndItsRemediesWork) {
  useDriver("visible=yes");
  variable("CUDA_VISIBLE_DEVICES") = "1";
  const Report report = expectRemedy("Unset it");
  EXPECT_THAT(report.stopReason, HasSubstr("CUDA_VISIBLE_DEVICES is '1'"));
  EXPECT_EQ(factOf(report.environment, "driver", "version"), "580.0.0");
  variable("CUDA_VISIBLE_DEVICES") = "0";
  EXPECT_THAT(findings(), IsEmpty());
  variable("CUDA_VISIBLE_DEVICES").reset();
  run(0);
}

TEST_F(Driver, AGpuHiddenOnPurposeIsNoProblemAndNoPass) {
  useDriver("visible=yes");
  variable("CUDA_VISIBLE_DEVICES") = "";
  EXPECT_THAT(findings(), ElementsAre("note no_gpu"));
  EXPECT_THAT(firstFinding("text"), HasSubstr("hides every GPU"));
  EXPECT_EQ(last.status.code, 3);
}

TEST_F(Driver, TheUsersTextStaysTextAndAUuidStaysPrivate) {
  useDriver("visible=yes");
  variable("CUDA_VISIBLE_DEVICES") = "GPU-8932f937,\x1b[2J";
  EXPECT_THAT(box.cts({"doctor"}).output,
              AllOf(HasSubstr("GPU-<uuid>"), Not(HasSubstr("8932f937")), Not(HasSubstr("\x1b"))));
}

TEST_F(Driver, LackOfMemoryBlamesThePageCacheOnlyOnAnIntegratedGpu) {
  useDriver("cuDevicePrimaryCtxRetain=2");
  const Report report = expectRemedy("the programs that hold");
  EXPECT_THAT(report.stopReason, HasSubstr("GiB is page cache"));
  EXPECT_EQ(factOf(report.environment, "driver", "version"), "580.0.0");
  useDriver("cuDevicePrimaryCtxRetain=2,free=1");
  EXPECT_THAT(expectRemedy("Stop the programs").stopReason, Not(HasSubstr("cache")));
}

TEST_F(Driver, OneThatIsReplacedDuringARunDoesNotPassForTheFirst) {
  // The third start is that of the worker after the fault: the second checks the GPU.
  useDriver("block33=fault,upgrade=3");
  const Report report = run(3);
  EXPECT_THAT(report.stopAdvice, HasSubstr("reboot"));
  EXPECT_EQ(factOf(report.environment, "driver", "api_version"), "13.0");
}

TEST_F(Driver, AHangOrACrashKeepsWhatWasLearnt) {
  for (const auto& [script, words] :
       {std::pair{"cuInit=hang", "starting the GPU, the driver gave no answer in 3 s"},
        {"cuInit=crash", "signal 11"},
        {"cuInit=exit", "exit status 0"},
        {"cuModuleLoadDataEx=crash", "While compiling PTX"}}) {
    useDriver(script);
    EXPECT_EQ(findings({"--timeout", contains(script, "hang") ? "3" : "60"}).size(), 1) << script;
    EXPECT_EQ(last.status.code, 1);
    EXPECT_THAT(firstFinding("text"), HasSubstr(words));
    EXPECT_EQ(answer().at("libcuda").textOr("version"), "580.0.0");
    EXPECT_THAT(answer().at("compilers").items(), Not(IsEmpty()));
  }
}

TEST_F(Driver, AMissingJitIsAProblemAndOneSwitchedOffIsNot) {
  useDriver("cuModuleLoadDataEx=221");
  EXPECT_THAT(findings(), ElementsAre("problem jit"));
  variable("CUDA_DISABLE_PTX_JIT") = "1";
  EXPECT_THAT(findings(), ElementsAre("note jit"));
}

TEST_F(Driver, WithoutTheStandInTheCompilersAreStillListed) {
  variable("LD_LIBRARY_PATH") = environmentVariable("LD_LIBRARY_PATH");
  variable("CUDA_VISIBLE_DEVICES") = "";
  EXPECT_THAT(findings(), ElementsAre("note no_gpu"));
  EXPECT_EQ(answer().textOr("verdict"), "incomplete");
  EXPECT_TRUE(answer().at("compilers").items().at(0).at("knows_sm_121").boolean());
}

StartFailure failureOf(CUresult code) {
  return {.code = code, .library = DriverLibrary(), .machineHasGpu = true};
}

TEST(StartAdvice, DropsThePageCacheOnlyIfThatHoldsTheMemory) {
  StartFailure failure = failureOf(CUDA_ERROR_OUT_OF_MEMORY);
  failure.freeHostBytes = uint64_t{1} << 30;
  failure.pageCacheBytes = uint64_t{100} << 30;
  const std::string remedy = adviseOn(failure).remedy;
  EXPECT_THAT(adviseOn(failure).cause, HasSubstr("100.0 GiB"));
  EXPECT_THAT(remedy, HasSubstr("sysctl vm.drop_caches=3"));
  EXPECT_EQ(redacted(remedy), remedy);
  failure.pageCacheBytes = 1 << 20;
  EXPECT_THAT(adviseOn(failure).remedy, Not(HasSubstr("drop_caches")));
}

TEST(StartAdvice, NamesLibraryPathOnlyIfTheLibraryCameFromIt) {
  for (const CUresult code : {CUDA_ERROR_STUB_LIBRARY, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH,
                              CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE}) {
    StartFailure failure = failureOf(code);
    EXPECT_THAT(adviseOn(failure).remedy, Not(HasSubstr("LD_LIBRARY_PATH")));
    failure.library->isInLibraryPath = true;
    EXPECT_THAT(adviseOn(failure).remedy, HasSubstr("LD_LIBRARY_PATH"));
  }
}

TEST(StartAdvice, AsksForADriverOnlyWhereThereIsAGpu) {
  EXPECT_THAT(adviseOn({.machineHasGpu = true}).remedy, HasSubstr("Install the NVIDIA driver"));
  EXPECT_EQ(adviseOn({}).remedy, "");
  StartFailure failure = failureOf(CUDA_ERROR_NO_DEVICE);
  EXPECT_THAT(adviseOn(failure).remedy, HasSubstr("modprobe"));
  failure.machineHasGpu = false;
  failure.visibleDevices = "0";
  EXPECT_EQ(adviseOn(failure).remedy, "");
}

}  // namespace
}  // namespace gb10
