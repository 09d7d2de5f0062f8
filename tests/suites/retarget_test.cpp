// What the retarget suite would launch on a GB10, seen through the stand-in driver.

#include <gmock/gmock.h>

#include "tests/common/toolkit_sandbox.h"

namespace gb10 {
namespace {

class RetargetOnStandIn : public testing::Test {
 protected:
  RetargetOnStandIn() {
    bench.options.environment["LD_LIBRARY_PATH"] = buildFolder() / "stand-in";
    bench.options.environment["STAND_IN_FOLDER"] = bench.path("");
  }

  JsonReader run(const std::string& probe, const std::string& axes,
                 std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(), {"run", "--report", "report.json", "--filter",
                                         "retarget/" + probe + ".Run/" + axes});
    bench.cts(arguments);
    return JsonReader::open(bench.path("report.json")).at("cases").items().at(0);
  }

  static bool isNativeCode(const JsonReader& result) {
    return result.at("records").at("code_identical_to_native").boolean();
  }

  ToolkitSandbox bench;
};

TEST_F(RetargetOnStandIn, ThePublishedRetargetIsLaunchedAndBindsOnlyOnItsDriver) {
  const JsonReader result = run("ForeignImage", "kernelBaseline_fromSm100a_patchSmByte");
  EXPECT_TRUE(isNativeCode(result));
  EXPECT_EQ(result.at("records").at("first_words").text(), "1, 3, 5, 7, 9, 11, 13, 15");
  EXPECT_EQ(result.at("verdict").text(), "observed");
  EXPECT_TRUE(result.at("agrees").boolean());
}

TEST_F(RetargetOnStandIn, APatchThatGivesTheNativeFileFailsOnWrongOutput) {
  const std::string axes = "kernelBaseline_fromSm100a_patchFull";
  EXPECT_EQ(run("ForeignImage", axes).at("verdict").text(), "pass");
  bench.options.environment["STAND_IN_SCRIPT"] = "block32=wrong";
  EXPECT_EQ(run("ForeignImage", axes).at("verdict").text(), "fail");
}

TEST_F(RetargetOnStandIn, OtherMachineCodeStopsAfterLookup) {
  const JsonReader result = run("ForeignImage", "kernelReduce_fromSm100a_patchFull");
  EXPECT_FALSE(isNativeCode(result));
  EXPECT_EQ(result.at("stage").text(), "function");
  EXPECT_EQ(run("GateLadder", "kernelTcgen05_fromSm100a_rungEveryLabel").at("stage").text(),
            "function");
}

TEST_F(RetargetOnStandIn, SoDoesNativeCodeThatLostItsBarrierRecord) {
  const JsonReader result = run("GateLadder", "kernelReduce_fromNative_rungInfoDropped");
  EXPECT_TRUE(isNativeCode(result));
  EXPECT_EQ(result.at("stage").text(), "function");
}

TEST_F(RetargetOnStandIn, AMarkerThatDoesNotComeBackIsADisagreement) {
  const JsonReader result = run("Marker", "kernelMarker_fromSm100a_patchSmByte");
  EXPECT_EQ(result.at("outcome").text(), "wrong_output");
  EXPECT_FALSE(result.at("agrees").boolean());
}

}  // namespace
}  // namespace gb10
