// A night's file for Prometheus, and the alerts that the manual builds on it.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "support/text.h"
#include "tests/common/sample.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The manual's block that starts with this comment.
std::string blockOfManual(const std::string& start) {
  const std::string page = readFile(sourceFolder() / "docs/nightly.md");
  const size_t at = page.find("\n# " + start);
  return page.substr(at + 1, page.find("```", at) - at - 1);
}

class Metrics : public testing::Test {
 protected:
  Metrics() {
    std::filesystem::permissions(box_.write("run", "#!/bin/sh\ncp next.json \"$3\""),
                                 std::filesystem::perms::owner_all);
    box_.options.environment["GB10_CTS"] = box_.path("run");
    addSpeeds(report_);
  }

  /// Gives the file.
  std::string night(int status, std::vector<std::string> options = {}) {
    if (!report_.cases.empty()) writeReport(box_.path("next.json"), report_);
    options.insert(options.begin(), {"nightly", "--history", "h"});
    const ProcessResult result = box_.cts(options);
    EXPECT_EQ(result.status.code, status) << result.errors;
    return readFileIfAny(box_.path("h/gb10-cts.prom"));
  }

  /// Whether the manual's rules fire just this alert, so long after the night of that file.
  void expectAlert(const std::string& metrics, const std::string& later, const std::string& alert) {
    std::string series;
    for (const std::string& line : split(metrics, '\n')) {
      if (line.starts_with('#')) continue;
      const size_t space = line.rfind(' ');
      // promtool's clock starts at 0.
      series += fmt::format("  - {{series: '{}', values: '{}+0x3000'}}\n", line.substr(0, space),
                            contains(line, "timestamp") ? "0" : line.substr(space + 1));
    }
    box_.write("rules.yml", blockOfManual("gb10-cts.rules.yml"));
    box_.write(
        "test.yml",
        fmt::format(
            "rule_files: [rules.yml]\ntests:\n- input_series:\n{}"
            "  interval: 1m\n  promql_expr_test:\n"
            "  - {{expr: 'count by (alertname) (ALERTS)', eval_time: {}, exp_samples: [{}]}}\n",
            series, later,
            alert.empty() ? "" : "{labels: '{alertname=\"" + alert + "\"}', value: 1}"));
    const ProcessResult tested = box_.run({"promtool", "test", "rules", "test.yml"});
    EXPECT_EQ(tested.status.code, 0) << alert << tested.output << tested.errors;
  }

  Sandbox box_;
  Report report_ = sampleReport(3);
};

TEST_F(Metrics, TellEachNightAndNothingThatWasNotLookedFor) {
  EXPECT_THAT(night(0), testing::AllOf(HasSubstr("\ngb10_cts_night_exit_status 0\n"),
                                       HasSubstr("\ngb10_cts_figure{figure=\"read_gb_s\"} 231\n"),
                                       Not(HasSubstr("faulty_units")), Not(HasSubstr("xids"))));
  addVote(report_, {{.sm = 3}});
  report_.xids = {XidEvent{79}};
  EXPECT_THAT(night(1), testing::AllOf(HasSubstr("\ngb10_cts_night_exit_status 1\n"),
                                       HasSubstr("\ngb10_cts_night_status{status=\"fail\"} 1\n"),
                                       HasSubstr("\ngb10_cts_faulty_units 1\n"),
                                       HasSubstr("\ngb10_cts_unexplained_xids 1\n")));
  report_.cases.clear();
  std::filesystem::remove(box_.path("next.json"));
  box_.write("run", "#!/bin/sh\nexit 3");
  EXPECT_THAT(night(3, {"--label", "spark-1"}),
              testing::AllOf(HasSubstr("_exit_status{machine=\"spark-1\"} 3\n"),
                             Not(HasSubstr("gb10_cts_figure"))));
}

TEST_F(Metrics, GoWhereTheOwnerSaysButReplaceNothingOfTheirs) {
  EXPECT_EQ(night(0, {"--metrics", "collector/gpu.prom"}), "");
  EXPECT_THAT(box_.read("collector/gpu.prom"), HasSubstr("gb10_cts_info"));
  box_.write("collector/apt.prom", "apt_upgrades 3\n");
  night(2, {"--metrics", "collector/apt.prom"});
  EXPECT_EQ(box_.read("collector/apt.prom"), "apt_upgrades 3\n");
}

TEST_F(Metrics, PassPromtoolWhateverTheReportHolds) {
  if (!isInstalled("promtool")) GTEST_SKIP() << "promtool is not installed";
  addVote(report_);
  report_.xids.emplace();
  report_.health->telemetry = {
      {"power_w", 86.5}, {"throttle_reasons", "a,b"}, {"gpu_temperature_c", 70}};
  report_.health->figures[kHostileText] = 1;
  plantEverywhere(report_, kHostileText);
  night(3);
  const ProcessResult checked = box_.run({"sh", "-c", "promtool check metrics <h/gb10-cts.prom"});
  EXPECT_EQ(checked.status.code, 0) << checked.errors;
}

TEST_F(Metrics, SetOffTheManualsAlerts) {
  if (!isInstalled("promtool")) GTEST_SKIP() << "promtool is not installed";
  const std::string good = night(0);
  expectAlert(good, "25h", "");
  expectAlert(good, "49h", "Gb10NightMissing");
  makeFail(report_.cases[0]);
  expectAlert(night(1), "5m", "Gb10NightBad");
}

TEST_F(Metrics, TheManualsUnitsPassSystemd) {
  if (!isInstalled("systemd-analyze")) GTEST_SKIP() << "systemd-analyze is not installed";
  std::filesystem::copy(sourceFolder() / "ci/systemd", box_.path("units"));
  for (const std::string name :
       {"gb10-cts-nightly.service.d/alert.conf", "gb10-cts-nightly.service.d/machine.conf",
        "gb10-cts-alert.service"})
    box_.write("units/" + name, blockOfManual("~/.config/systemd/user/" + name));
  const ProcessResult verified = box_.run({"sh", "-c", "systemd-analyze verify units/*.service"});
  EXPECT_EQ(verified.status.code, 0);
  EXPECT_THAT(verified.errors, Not(HasSubstr("gb10-cts")));
}

}  // namespace
}  // namespace gb10
