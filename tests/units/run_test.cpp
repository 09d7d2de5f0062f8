// The suite `units` as an owner runs it, on a stand-in that plays a sound or a faulty GB10.

#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "support/json_reader.h"
#include "support/text.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kTwoCases = "units/*workCarries:units/*workSpecialFunctions";

class UnitsRun : public testing::Test {
 protected:
  int run(const std::string& rules, const std::string& filter = kTwoCases,
          std::vector<std::string> options = {}) {
    box_.useStandIn("clock=2450," + rules);
    options.insert(options.begin(), {"run", "--filter", filter, "--report", "report.json"});
    const ProcessResult ran = box_.cts(options);
    said_ = ran.output + ran.errors;
    return ran.status.code;
  }
  JsonReader units() const { return JsonReader::open(box_.path("report.json")).at("units"); }

  Sandbox box_;
  std::string said_;
};

TEST_F(UnitsRun, ASoundChipPassesEveryCase) {
  ASSERT_EQ(run("", "units/EveryLane*"), 0) << said_;
  EXPECT_THAT(said_,
              testing::ContainsRegex(
                  "Chip: +Every lane of 48 SMs agrees in [0-9]{4} instructions, on 4096 sets"));
  EXPECT_TRUE(units().at("complete").boolean());
  EXPECT_TRUE(units().at("faulty").items().empty());
  EXPECT_EQ(schemaErrors(box_.path("report.json")), "");
}

TEST_F(UnitsRun, AFaultyLaneIsNamedWithItsInstructionsAndAnExample) {
  ASSERT_EQ(run("bad_in=addc.u32:sin.approx.f32,bad_lane=17.2.5"), 1) << said_;
  EXPECT_THAT(
      said_,
      HasSubstr(
          "The hardware is at fault: SM 17, quarter 2, lane 5 is wrong in addc.u32 and 1 more."));
  ASSERT_EQ(units().at("faulty").items().size(), 1);
  const JsonReader fault = units().at("faulty").items()[0];
  EXPECT_EQ(fault.at("quarter").integer(), 2);
  EXPECT_THAT(fault.at("cases").texts(),
              testing::ElementsAre("units/EveryLane.Run/workCarries",
                                   "units/EveryLane.Run/workSpecialFunctions"));
  const JsonReader example = fault.at("example");
  EXPECT_EQ(example.at("wrong_sets").integer(), 1);
  std::vector<uint32_t> given;
  for (const std::string& word : split(example.at("operands").text(), ','))
    given.push_back(std::stoul(word, nullptr, 16));
  const uint32_t sum = given.at(2) + given.at(3) + (given[0] + given[1] < given[0] ? 1 : 0);
  EXPECT_EQ(std::stoul(example.at("expected").text(), nullptr, 16), sum);
  EXPECT_EQ(std::stoul(example.at("got").text(), nullptr, 16), sum ^ 1);

  EXPECT_EQ(schemaErrors(box_.path("report.json")), "");
  EXPECT_EQ(reportToJson(readReport(box_.path("report.json"))), box_.read("report.json"));
  EXPECT_THAT(box_.cts({"render", "report.json", "--format", "markdown"}).output,
              AllOf(HasSubstr("fail, faulty hardware,"),
                    HasSubstr("## Faulty units (1)\n\n- `SM 17, quarter 2, lane 5")));
}

TEST_F(UnitsRun, AWholeSmAndAnErrorThatComesAndGoesAreNamed) {
  ASSERT_EQ(run("bad_in=addc.u32,bad_lane=3.*.9,bad_every=7"), 1) << said_;
  EXPECT_THAT(
      said_,
      HasSubstr(
          "SM 3, every quarter, lane 9 is wrong in addc.u32, in 10 of 64 runs. Lane 9 got 1 of"));
  EXPECT_FALSE(units().at("faulty").items().at(0).find("quarter"));
}

TEST_F(UnitsRun, AFaultyWitnessDoesNotMakeTheInstructionWrongEverywhere) {
  ASSERT_EQ(run("bad_in=addc.u32,bad_lane=47.1.7"), 1) << said_;
  EXPECT_THAT(said_, AllOf(HasSubstr("SM 47, quarter 1, lane 7"), Not(HasSubstr("alike"))));
}

TEST_F(UnitsRun, WhatIsWrongEverywhereAlikeIsNoUnitsFault) {
  ASSERT_EQ(run("bad_in=addc.u32"), 1) << said_;
  EXPECT_THAT(said_, AllOf(HasSubstr("addc.u32 is wrong on all units alike"),
                           HasSubstr("1 of 4096 sets differ"), HasSubstr("file a bug"),
                           Not(HasSubstr("hardware"))));
  EXPECT_TRUE(units().at("faulty").items().empty());
}

TEST_F(UnitsRun, ADepartureThatDoesNotComeAgainIsNotCalledCommonToAll) {
  ASSERT_EQ(run("bad_in=addc.u32,bad_every=2"), 1) << said_;
  EXPECT_THAT(said_, AllOf(HasSubstr("no one unit could be blamed"), Not(HasSubstr("alike")),
                           Not(HasSubstr("agrees"))));
}

TEST_F(UnitsRun, AnErrorThatStaysAwayFailsAndItsAdviceTakesMoreOperands) {
  const std::string oneCase = "units/*workCvtTf32Rna";
  const std::string rules = "bad_in=cvt.rna.tf32.f32,bad_lane=3.0.9,bad_every=100000";
  ASSERT_EQ(run(rules, oneCase), 1) << said_;
  EXPECT_THAT(
      said_,
      AllOf(HasSubstr("too seldom to blame it"), HasSubstr("no one unit could be blamed"),
            HasSubstr("run: gb10-cts run --suite units --thorough"), Not(HasSubstr("maker"))));
  EXPECT_EQ(run("", oneCase, {"--suite", "units", "--thorough"}), 0) << said_;
  EXPECT_EQ(units().at("sets").integer(), 1 << 20);
  EXPECT_EQ(box_.cts({"run", "--thorough", "--offline"}).status.code, 2);
}

TEST_F(UnitsRun, AnSmThatNeverRanMakesTheRunIncomplete) {
  ASSERT_EQ(run("absent_sm=9", "units/*workCvtTf32Rna"), 3) << said_;
  EXPECT_THAT(said_, AllOf(HasSubstr("only 47 of 48 SMs"), HasSubstr("Not every unit was checked"),
                           Not(HasSubstr("agrees"))));
  EXPECT_FALSE(units().at("complete").boolean());
}

TEST_F(UnitsRun, ItCatchesSabotageAndAccusesNobodyOfIt) {
  ASSERT_EQ(run("", "units/*workSpecialFunctions", {"--sabotage"}), 0) << said_;
  EXPECT_FALSE(JsonReader::open(box_.path("report.json")).find("units"));
}

}  // namespace
}  // namespace gb10
