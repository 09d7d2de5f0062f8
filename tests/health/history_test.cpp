#include <span>

#include <gmock/gmock.h>

#include "reports/diff/diff.h"
#include "reports/health/gather.h"
#include "reports/render/health_html.h"
#include "reports/render/plot.h"
#include "support/random.h"
#include "tests/support/sample.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

Health healthWith(double read, HealthState state = HealthState::kHealthy) {
  return {.state = state, .figures = {{"read_gb_s", read}}, .telemetry = {{"other_users", 0}}};
}

RunVerdict diffOf(const Health& before, const Health& after) {
  Report old = sampleReport(1);
  Report next = old;
  old.health = before;
  next.health = after;
  return diffReports(old, next).verdict();
}

/// A letter for each night: R for a regression, b for one that is not compared, or else a dot.
std::string nightsOf(const std::vector<Health>& series, size_t accepted = SIZE_MAX) {
  std::vector<NightsHealth> nights;
  std::string letters;
  for (const Health& health : series) {
    nights.push_back({"night", "GB10", false, health});
    const SpeedDiff diff = diffWithPast(nights);
    letters += !diff.slower.empty() ? 'R' : diff.whyNotCompared.empty() ? '.' : 'b';
    nights.back().isAccepted = nights.size() - 1 == accepted;
  }
  return letters;
}

std::vector<Health> reading(const std::vector<double>& values) {
  std::vector<Health> series;
  for (const double value : values) series.push_back(healthWith(value));
  return series;
}

TEST(SpeedDiff, AnyFigureAQuarterSlowerIsARegression) {
  for (const std::string figure :
       {"sm_clock_mhz", "read_gb_s", "mma_bf16_tflop_s", "mma_int8_top_s", "pageable_gb_s",
        "launch_latency_us", "of_a_later_release"}) {
    const double slower = figure.ends_with("_us") ? 400 / 0.75 : 400 * 0.75;
    const Health usual{.state = HealthState::kHealthy, .figures = {{figure, 400}}};
    const Health slow{.state = HealthState::kHealthy, .figures = {{figure, slower}}};
    EXPECT_EQ(diffOf(usual, slow), RunVerdict::kFail) << figure;
    EXPECT_EQ(diffOf(slow, usual), RunVerdict::kPass) << figure;
  }
}

TEST(SpeedDiff, ThePublishedSpreadOfHealthyUnitsIsNoise) {
  EXPECT_EQ(diffOf(healthWith(234), healthWith(218)), RunVerdict::kPass);
  EXPECT_EQ(diffOf({.figures = {{"sm_clock_mhz", 2483}}}, {.figures = {{"sm_clock_mhz", 2080}}}),
            RunVerdict::kPass);
}

TEST(SpeedDiff, ACopyOnACrowdedHostHasTheNoiseThatItsSamplesShow) {
  const auto gathered = [](const std::string& figure, std::vector<double> samples) {
    Report report{.cases = {sampleCase("health", "Any", "default")}};
    report.cases[0].health = HealthState::kHealthy;
    report.cases[0].samples = {{figure, std::move(samples)}};
    return gatherHealth(report).value();
  };
  // Two runs, seconds apart, on an H100 whose host had other tenants.
  const std::vector<double> faster = {3.92, 3.62, 4.58, 4.67, 4.36, 4.4,
                                      4.58, 3.89, 4.2,  4.06, 4.3};
  const std::vector<double> slower = {3.32, 2.95, 3.86, 3.64, 3.53, 3.27,
                                      3.17, 3.16, 3.17, 3.38, 3.76};
  EXPECT_EQ(diffOf(gathered("mapped_file_gb_s", faster), gathered("mapped_file_gb_s", slower)),
            RunVerdict::kPass);
  EXPECT_EQ(
      diffOf(gathered("mapped_file_gb_s", faster), gathered("mapped_file_gb_s", {0.1, 0.1, 4})),
      RunVerdict::kFail);
  EXPECT_EQ(diffOf(gathered("read_gb_s", faster), gathered("read_gb_s", slower)),
            RunVerdict::kFail);
}

TEST(SpeedDiff, SaysWhyAFallIsNotBlamedOnTheMachine) {
  Health crowded = healthWith(161);
  crowded.telemetry.set("other_users", 1);
  for (const Health& after : {healthWith(70, HealthState::kBusy), crowded}) {
    EXPECT_EQ(diffOf(healthWith(231), after), RunVerdict::kPass);
    EXPECT_FALSE(diffSpeeds(healthWith(231), after).whyNotCompared.empty());
  }
  Health crowdedAndFast = crowded;
  crowdedAndFast.figures["read_gb_s"] = 231;
  EXPECT_EQ(diffOf(crowdedAndFast, crowded), RunVerdict::kFail);
}

TEST(SpeedDiff, ACapExcusesOnlyWhatItTakes) {
  const auto at = [](double mhz, double read, Fields telemetry = {}) {
    return Health{.figures = {{"sm_clock_mhz", mhz}, {"read_gb_s", read}},
                  .telemetry = std::move(telemetry)};
  };
  EXPECT_EQ(diffOf(at(2450, 231), at(1490, 200, {{"clock_cap_mhz", 1500}})), RunVerdict::kPass);
  EXPECT_EQ(diffOf(at(2450, 231), at(799, 231, {{"clock_cap_mhz", 1500}})), RunVerdict::kFail);
  EXPECT_EQ(diffOf(at(2450, 231), at(2190, 190, {{"clock_cap_mhz", 2200}})), RunVerdict::kFail);
}

TEST(SpeedDiff, WorkThatOneCaseSawExcusesAnothersLowFigure) {
  Report before{.cases = {sampleCase("health", "Clock", "default"),
                          sampleCase("health", "Bandwidth", "default")}};
  Report after = before;
  for (CaseResult& result : after.cases) result.verdict = Verdict::kObserved;
  after.cases[0].health = HealthState::kBusy;
  after.cases[1].health = HealthState::kDegraded;
  after.cases[1].agrees = false;
  after.health = gatherHealth(after);
  EXPECT_EQ(diffReports(before, after).verdict(), RunVerdict::kPass);
  after.cases[0] = before.cases[0];
  after.health = gatherHealth(after);
  EXPECT_EQ(diffReports(before, after).verdict(), RunVerdict::kFail);
}

TEST(SpeedHistory, AResidentProcessIsNoExcuseOnceTheBoxHasBeenFastBesideIt) {
  std::vector<Health> series = reading({230, 160, 160, 230, 160});
  for (Health& night : std::span(series).subspan(1)) night.telemetry.set("other_users", 1);
  EXPECT_EQ(nightsOf(series), ".bb.R");
}

TEST(SpeedHistory, AFallStaysARegressionUntilItIsMendedOrAccepted) {
  EXPECT_EQ(nightsOf(reading({230, 170, 170, 170, 170, 170, 170, 230})), ".RRRRRR.");
  EXPECT_EQ(nightsOf(reading({230, 170, 170, 170, 170, 120}), 2), ".RR..R");
}

TEST(SpeedHistory, ASlideOfHalfAPercentANightIsCaughtBeforeOneNightShowsIt) {
  std::vector<double> values = {230};
  while (values.back() > 0.91 * 230) values.push_back(values.back() * 0.995);
  const std::string letters = nightsOf(reading(values));
  EXPECT_THAT(letters, testing::MatchesRegex("\\.{10,16}R+"));
}

TEST(SpeedHistory, AYearOfNoiseRaisesNoAlarm) {
  Random random(5);
  std::vector<double> values(365);
  for (double& value : values) value = random.real(226, 236);
  EXPECT_EQ(nightsOf(reading(values)), std::string(365, '.'));
}

TEST(SpeedHistory, ABusyNightIsNeitherBlamedNorAMark) {
  EXPECT_EQ(nightsOf({healthWith(900, HealthState::kBusy), healthWith(230),
                      healthWith(70, HealthState::kBusy), healthWith(170)}),
            "b.bR");
}

TEST(SpeedHistory, ThePagesKeepTextAsText) {
  Report report = sampleReport(1);
  report.health = {.figures = {{kHostileText, 1}},
                   .notes = {kHostileText},
                   .telemetry = {{"vbios", kHostileText}}};
  report.cases[0].samples = {{kHostileText, {1, 2}}};
  report.xids = {{31, kHostileText}};
  for (const std::string& html :
       {healthHtml(report),
        renderSpeedHistory({{kHostileText, kHostileText, false, *report.health}})}) {
    EXPECT_THAT(html, HasSubstr("<circle"));
    EXPECT_THAT(html, HasSubstr("&#60;script"));
    EXPECT_THAT(html, testing::Not(HasSubstr("<script")));
  }
}

TEST(Plot, SpellsOutAGb10sMemory) {
  Plot plot{.title = "available_memory_mib"};
  plot.points.push_back({.value = 121'000});
  EXPECT_THAT(plotHtml(plot), HasSubstr(">150000<"));
}

TEST(Plot, KeepsOneDipOfADaysSoak) {
  Plot plot{.points = std::vector<Plot::Point>(86'400, {2400})};
  plot.points[51'234] = {799, "the dip"};
  const std::string html = plotHtml(plot);
  EXPECT_THAT(html, HasSubstr("the dip: 799"));
  EXPECT_LT(html.size(), 100'000);
}

}  // namespace
}  // namespace gb10
