// The target and device suites against the stand-in, which has a GB10's limits and computes
// nothing.

#include <map>

#include <gmock/gmock.h>

#include "fixtures/golden/golden_device.h"
#include "support/json_reader.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::ElementsAre;

class OnAGb10 : public testing::Test {
 protected:
  /// The cases by the value of an axis.
  std::map<std::string, JsonReader> run(const std::string& filter, const std::string& axis,
                                        const std::string& script = {}) {
    sandbox_.useStandIn(script);
    sandbox_.cts({"run", "--filter", filter, "--report", "report.json"});
    std::map<std::string, JsonReader> cases;
    for (const JsonReader& each :
         JsonReader::open(sandbox_.path("report.json")).at("cases").items()) {
      cases.emplace(each.at("params").at(axis).text(), each);
    }
    return cases;
  }

  /// The targets that were launched. The others must have been refused as expected.
  std::vector<std::string> launchedTargets(const std::string& filter) {
    std::vector<std::string> launched;
    for (const auto& [target, each] : run(filter, "target")) {
      if (each.at("outcome").text() == "refused") {
        EXPECT_TRUE(each.booleanOr("agrees", false)) << each.textOr("reason");
      } else {
        EXPECT_EQ(each.at("verdict").text(), "fail") << "nothing was computed for " << target;
        launched.push_back(target);
      }
    }
    return launched;
  }

  Sandbox sandbox_;
};

TEST_F(OnAGb10, OnlyItsFamilysCubinsAreLaunched) {
  EXPECT_THAT(launchedTargets("target/Cubin.*"),
              ElementsAre("sm_120", "sm_120f", "sm_121", "sm_121a", "sm_121f"));
}

TEST_F(OnAGb10, PtxOfOtherGenerationsIsLaunchedOnlyWithoutASuffix) {
  EXPECT_THAT(launchedTargets("target/Ptx.*"),
              ElementsAre("sm_100", "sm_120", "sm_120f", "sm_121", "sm_121a", "sm_121f", "sm_75",
                          "sm_80", "sm_89", "sm_90"));
}

TEST_F(OnAGb10, RefusingALegalCubinFails) {
  const auto cases = run("target/Cubin.*Sm120f", "target", "cuModuleLoadDataEx=209");
  EXPECT_EQ(cases.at("sm_120f").at("verdict").text(), "fail");
}

TEST_F(OnAGb10, HardwareAttributesPassAndSetUpIsRecorded) {
  const auto cases = run("device/Attribute.*", "name");
  ASSERT_EQ(cases.size(), 147U);
  for (const auto& [name, each] : cases) {
    EXPECT_THAT(each.at("verdict").text(), testing::AnyOf("pass", "observed", "unsupported"))
        << name;
    EXPECT_TRUE(each.booleanOr("agrees", true)) << name;
  }
  EXPECT_EQ(cases.at("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN").at("verdict").text(), "pass");
  EXPECT_EQ(cases.at("CLOCK_RATE").at("verdict").text(), "observed");
  EXPECT_EQ(cases.at("CLOCK_RATE").at("records").at("value").integer(), 2418000);
}

TEST_F(OnAGb10, EveryComparedAttributeCatchesAWrongValue) {
  sandbox_.useStandIn();
  const ProcessResult result = sandbox_.cts(
      {"run", "--filter", "device/Attribute.*", "--sabotage", "--report", "report.json"});
  EXPECT_EQ(result.status.code, 0) << result.output;
  // The stand-in has a name of its own, so it is judged as an unlisted product of its architecture.
  EXPECT_EQ(JsonReader::open(sandbox_.path("report.json")).at("summary").at("pass").integer(),
            std::ranges::count(deviceAttributes(), DependsOn::kArchitecture,
                               &DeviceAttribute::dependsOn));
}

TEST_F(OnAGb10, TheSearchFindsEachLimit) {
  const auto cases = run("device/Limit.*", "limit");
  for (const auto& [name, each] : cases) {
    EXPECT_EQ(each.at("records").at("measured").integer(),
              each.at("records").at("advertised").integer())
        << name;
  }
  EXPECT_EQ(cases.at("sharedOptIn").at("records").at("measured").integer(), 101376);
}

TEST_F(OnAGb10, AKernelThatDidNothingFailsThoughResidencyDoesNotBind) {
  EXPECT_EQ(run("device/Residency.*Blocks", "bound").at("blocks").at("verdict").text(), "fail");
}

}  // namespace
}  // namespace gb10
