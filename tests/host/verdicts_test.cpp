// What a GB10 is told when its driver is slow at something, or has lost it.

#include "fixtures/probe/build.h"
#include "fixtures/toolchain/nvrtc.h"
#include "reports/capabilities.h"
#include "reports/copy_speeds.h"
#include "reports/provocation.h"
#include "reports/render/details.h"
#include "reports/render/render.h"
#include "support/text.h"
#include "tests/host/spark.h"

namespace gb10 {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// With the rule `clock` the stand-in has the real product's name.
constexpr const char* kGb10 = "clock=2400,attribute18=1,";

TEST_F(Spark, OneThatHasLostPageableAccessOrNativeAtomicsFails) {
  for (const auto& [id, attribute, probe] :
       {std::tuple<std::string, std::string, std::string>{
            "88", "PageableMemoryAccess", "PageableMemory.Run/firstTouchCpu_words1"},
        {"86", "HostNativeAtomicSupported", "CpuAtomics.Run/memoryPinned_counters1"}}) {
    const std::string query = "device/Attribute.Run/name" + attribute;
    box.useStandIn(kGb10);
    EXPECT_EQ(run(query), 0) << said;
    EXPECT_EQ(endOf(onlyCase()), "pass: ok at compare");

    box.useStandIn(kGb10 + ("attribute" + id + "=0"));
    EXPECT_EQ(run(query), 1) << said;
    EXPECT_EQ(run("memory/" + probe), 1) << said;
    EXPECT_EQ(endOf(onlyCase()), "fail: refused at configure");
    EXPECT_THAT(onlyCase().reason, HasSubstr("which an NVIDIA GB10 has"));

    box.useStandIn("name=Another,attribute" + id + "=0");
    run("memory/" + probe);
    EXPECT_EQ(endOf(onlyCase()), "unsupported");
  }
}

TEST_F(Spark, DependentLaunchWorksOnlyIfTheGridsOverlapped) {
  const auto rowWithOverlapFrom = [&](const std::string& pair) {
    box.useStandIn("overlap=" + pair);
    EXPECT_EQ(run("warp/DependentLaunch.*"), 0) << said;
    return capabilitiesOf(report()).at(0).text();
  };
  EXPECT_EQ(rowWithOverlapFrom("5"), "works");
  EXPECT_EQ(cts({"run", "--filter", "warp/DependentLaunch.*", "--sabotage"}), 0) << said;
  std::filesystem::rename(box.path("report.json"), box.path("before.json"));
  EXPECT_EQ(rowWithOverlapFrom("1000"), "not provoked");
  EXPECT_EQ(cts({"diff", "before.json", "report.json"}), 0) << "an early start is not promised";
}

TEST_F(Spark, NoCaseFailsForWantOfTheLargestClustersSize) {
  box.useStandIn("cuOccupancyMaxPotentialClusterSize=801");
  EXPECT_EQ(run("cluster/*LargestCluster.*:cluster/CoScheduling.*cluster2_*smemMax"), 0) << said;
  EXPECT_EQ(report().count(Verdict::kObserved), 16U);
  EXPECT_EQ(report().count(Verdict::kUnsupported), 1U);

  box.useStandIn("cuLaunchKernelEx=912");
  const std::string filter = "cluster/LargestCluster.*Off_block32_smem0";
  run(filter);
  EXPECT_EQ(endOf(onlyCase()), "observed: refused at launch (CUDA_ERROR_INVALID_CLUSTER_SIZE)");
  box.useStandIn();
  EXPECT_EQ(run(filter), 1) << "wrong output fails on any basis";
}

TEST(Multicast, NoReceiverStartsItsClockBeforeEverySenderHasIssued) {
  for (const char* const file : {"tma/tma_multicast.cu", "tma/tma_to_cluster.cu"}) {
    const std::string ptx = Build{.file = file, .ptx = true}.compile(Target::nativeTo(121)).image;
    size_t kernels = 0;
    for (size_t at = ptx.find(".entry"); at != ptx.npos;
         at = ptx.find(".entry", at + 1), ++kernels) {
      const size_t copy = ptx.find("cp.async.bulk", at);
      const size_t clock = ptx.find("%globaltimer", at);
      EXPECT_LT(copy, clock) << file;
      EXPECT_LT(ptx.find("barrier.cluster.wait", copy), clock) << file;
    }
    EXPECT_EQ(kernels, 2U);
  }
}

TEST(Multicast, ItsWorstRightCaseIsShownBesideAPlainCopy) {
  Report report;
  for (const auto& [nanoseconds, outcome] : {std::pair{900, Outcome::kOk},
                                             {4'000'000, Outcome::kOk},
                                             {9'000'000, Outcome::kWrongOutput}}) {
    CaseResult& result = report.cases.emplace_back(
        CaseResult{.feature = "TMA multicast", .stage = Stage::kCompare, .outcome = outcome});
    result.measurements.set(kCopyNanoseconds, nanoseconds);
    result.measurements.set(kPlainCopyNanoseconds, 1000);
  }
  const std::string sentence =
      "TMA multicast took up to 4000.0 times as long as a plain copy: 4000000 ns against 1000 ns.";
  EXPECT_THAT(describeCopySpeeds(report), ElementsAre(sentence));
  EXPECT_THAT(detailsText(report), HasSubstr(sentence));
  EXPECT_THAT(renderMarkdown(report), HasSubstr(sentence));
}

}  // namespace
}  // namespace gb10
