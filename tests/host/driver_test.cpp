// The driver as the system's files and its errors tell of it.

#include <regex>

#include "fixtures/driver/api.h"
#include "fixtures/toolchain/toolkit.h"
#include "support/text.h"
#include "tests/host/spark.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

TEST_F(Spark, WithLargePagesABrokenDriverIsNotTakenForNoGpu) {
  box.options.environment["CUDA_VISIBLE_DEVICES"].reset();
  box.useStandIn("cuInit=100,nvmlInit_v2=9");
  const std::string slot = "system/sys/bus/pci/devices/000f:01:00.0/";
  box.write(slot + "class", "0x030000\n");
  box.write(slot + "vendor", "0x1234\n");
  EXPECT_EQ(cts({"lacks-gpu"}), 0) << said;
  box.write(slot + "vendor", "0x10de\n");
  EXPECT_NE(cts({"lacks-gpu"}), 0) << said;
  EXPECT_EQ(cts(baselineRun()), 3);
  EXPECT_THAT(said, HasSubstr("modprobe"));
}

/// A container with a library of its own and no NVML, whose host has this kernel module.
class Container : public Spark {
 protected:
  void useModule(const std::string& version, const std::string& script = {}) {
    box.useStandIn("nvmlInit_v2=9," + script);
    box.write("system/sys/module/nvidia/version", version + '\n');
  }
};

TEST_F(Container, ADiffShowsAnUpgradeOfTheKernelModuleAlone) {
  const std::string filter = "launch/Baseline.*";
  box.useStandIn("nvmlInit_v2=9");
  ASSERT_EQ(run(filter, "unknown.json"), 0);
  useModule("570.86.10");
  ASSERT_EQ(run(filter, "before.json"), 0);
  EXPECT_THAT(said, HasSubstr("driver 580.0.0 over kernel module 570.86.10,"));
  useModule("575.64.03");
  ASSERT_EQ(run(filter), 0);
  EXPECT_EQ(cts({"diff", "before.json", "report.json"}), 0);
  EXPECT_THAT(said, HasSubstr("firmware.kernel_module: 570.86.10 -> 575.64.03"));
  EXPECT_EQ(cts({"diff", "unknown.json", "report.json"}), 0) << said;
}

TEST_F(Container, ShardsUnderTwoKernelModulesAreNotMerged) {
  for (const auto& [shard, version] :
       {std::pair<std::string, const char*>{"1", "570.86.10"}, {"2", "575.64.03"}}) {
    useModule(version);
    ASSERT_EQ(
        cts({"run", "--filter", "launch/Baseline.*", "--shard", shard + "/2", "--report", shard}),
        0);
  }
  EXPECT_EQ(cts({"merge", "1", "2", "-o", "all.json"}), 2);
  EXPECT_THAT(said, HasSubstr("its kernel module differs"));
}

TEST_F(Container, ARunIsNotResumedUnderAnotherKernelModule) {
  useModule("570.86.10", "block33=break");
  ASSERT_EQ(cts(baselineRun()), 3);
  std::filesystem::remove(box.path("stand-in-break"));
  useModule("575.64.03");
  EXPECT_EQ(cts(baselineRun({"--resume"})), 2);
  EXPECT_THAT(said, HasSubstr("the kernel module is not the one"));
  useModule("570.86.10");
  EXPECT_EQ(cts(baselineRun({"--resume"})), 1) << said;
}

TEST(Errors, ThoseThatTheDriversHeaderSaysNeedANewProcessAreFaults) {
  const std::string header = readFile(findInToolkit("include/cuda.h"));
  const std::regex definition(R"((CUDA_ERROR_\w+) += (\d+))");
  std::vector<int> codes;
  for (size_t at = header.find("relaunched"); at != header.npos;
       at = header.find("relaunched", at + 1)) {
    const std::string after = header.substr(at, 300);
    std::smatch found;
    if (!std::regex_search(after, found, definition)) continue;
    codes.push_back(std::stoi(found[2]));
    EXPECT_TRUE(isFault(static_cast<CUresult>(codes.back()))) << found[1];
  }
  EXPECT_THAT(codes, testing::IsSupersetOf({700, 810, 911}));
}

TEST(Errors, SuchAnErrorAtALaunchIsNoRefusalAndTheNextCaseHasANewProcess) {
  const auto processes = [](const std::string& code, Outcome outcome) {
    Sandbox box;
    box.useStandIn("block33=" + code);
    box.cts(baselineRun());
    const Report report = readReport(box.path("report.json"));
    EXPECT_EQ(baselineCase(report, 33).outcome, outcome) << code;
    EXPECT_EQ(report.count(Verdict::kPass), 4U) << code;
    return std::ranges::count(split(box.read("stand-in-log"), '\n'), "opened");
  };
  const auto afterRefusal = processes("1", Outcome::kRefused);
  EXPECT_GT(processes("810", Outcome::kFault), afterRefusal);
  EXPECT_GT(processes("911", Outcome::kFault), afterRefusal);
}

}  // namespace
}  // namespace gb10
