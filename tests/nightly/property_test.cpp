// Random histories, through the real nightly logic, with kills at any step.

#include <algorithm>
#include <fstream>
#include <set>

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include "reports/report_file.h"
#include "support/random.h"
#include "support/text.h"
#include "tests/nightly/kill_switch.h"
#include "tests/support/sample.h"
#include "tests/support/sandbox.h"
#include "tools/nightly/night.h"

namespace gb10 {
namespace {

constexpr size_t kCases = 3;

/// What can become of a case. The first two are as expected.
enum class Fate {
  kPass,
  kAgrees,
  kListed,
  kDisagrees,
  kErratum,
  kUnsupported,
  kFail,
  kNotRun,
  kNotSelected
};

struct Plan {
  std::array<Fate, kCases> fates{};
  int product = 0;
  bool stopsEarly = false;
  bool leavesNoReport = false;

  bool isWhole() const {
    const auto any = [&](auto test) { return std::ranges::any_of(fates, test); };
    return !stopsEarly && !leavesNoReport &&
           !any([](Fate fate) { return fate == Fate::kFail || fate == Fate::kNotRun; }) &&
           any([](Fate fate) { return fate < Fate::kUnsupported; });
  }
};

Report reportOf(const Plan& plan, Random& random) {
  Report report = sampleReport(kCases);
  report.environment["device"].set("name", fmt::format("GPU {}", plan.product));
  if (plan.stopsEarly) report.stopReason = "It was interrupted.";
  std::vector<CaseResult> cases;
  for (size_t index = 0; index < kCases; ++index) {
    const Fate fate = plan.fates[index];
    CaseResult result = report.cases[index];
    constexpr Verdict kVerdictOf[] = {
        Verdict::kPass,       Verdict::kObserved,    Verdict::kKnownIssue, Verdict::kObserved,
        Verdict::kKnownIssue, Verdict::kUnsupported, Verdict::kFail,       Verdict::kNotRun};
    if (fate == Fate::kNotSelected) {
      report.settings.filter += (report.settings.filter.empty() ? "-" : ":") + result.id;
      continue;
    }
    if (fate > Fate::kAgrees) makeFail(result, static_cast<Outcome>(random.integer(1, 5)));
    result.verdict = kVerdictOf[static_cast<int>(fate)];
    if (result.verdict == Verdict::kObserved) result.agrees = fate == Fate::kAgrees;
    if (fate == Fate::kErratum) result.erratum = "an-erratum";
    if (fate == Fate::kUnsupported || fate == Fate::kNotRun) result.outcome.reset();
    cases.push_back(result);
  }
  report.cases = cases;
  return report;
}

/// One random history. It knows what is good by the plans alone, without the product's diff.
class Story {
 public:
  explicit Story(uint64_t seed) : random_(seed) {}

  void liveOneNight() {
    if (oneIn(10)) copyHistory();
    const Plan plan = nextPlan();
    const bool accepts = oneIn(8);
    live(plan, accepts, oneIn(3) ? static_cast<int>(random_.integer(1, 30)) : 0);
  }

  /// A quiet call finishes whatever was cut short.
  void expectEveryNightRecorded() {
    live({}, false, 0);
    EXPECT_EQ(recorded_, nightsBegun());
  }

  size_t goodNights = 0;
  size_t caughtRegressions = 0;
  size_t kills = 0;

 private:
  bool oneIn(int chances) { return random_.integer(1, chances) == 1; }

  Plan nextPlan() {
    // Most nights are like the one before, which is when a regression can turn green.
    for (Fate& fate : last_.fates) {
      if (oneIn(fate >= Fate::kFail ? 2 : 5))
        fate = static_cast<Fate>(oneIn(3) ? 0 : random_.integer(0, 8));
    }
    return {last_.fates, oneIn(8) ? 1 : 0, oneIn(10), oneIn(15)};
  }

  void live(const Plan& plan, bool accepts, int killAt) {
    const int exit = call(plan, accepts, killAt);
    for (const std::string& night : nightsBegun()) plans_.try_emplace(night, plan, accepts);
    readNewLines(exit);
  }

  /// Runs a night in a process of its own. Gives its exit status, or -1 if it was killed.
  int call(const Plan& plan, bool accepts, int killAt) {
    const Report report = reportOf(plan, random_);
    const auto runSuite = [&](const Path& folder, bool resumes) {
      if (resumes) return 2;
      std::ofstream(box_.path("begun"), std::ios::app) << folder.filename().string() << '\n';
      if (plan.leavesNoReport) return 3;
      writeReport(folder / "report.json", report);
      return report.verdict() == RunVerdict::kPass   ? 0
             : report.verdict() == RunVerdict::kFail ? 1
                                                     : 3;
    };
    const NightOptions options{box_.path("nights"), static_cast<uint64_t>(random_.integer(1, 3)),
                               accepts};
    const pid_t child = fork();
    if (child == 0) {
      const Descriptor nowhere(open("/dev/null", O_WRONLY));
      dup2(nowhere.get(), STDOUT_FILENO);
      dup2(nowhere.get(), STDERR_FILENO);
      killAtChange(killAt);
      try {
        std::_Exit(static_cast<int>(runNight(options, runSuite).status));
      } catch (const std::exception&) {
        std::_Exit(99);
      }
    }
    int status = 0;
    waitpid(child, &status, 0);
    kills += WIFSIGNALED(status) ? 1 : 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  void copyHistory() {
    // A link that a kill left dangling cannot be copied, and is lost.
    box_.run(
        {"sh", "-c", "[ -d nights ] && { cp -rL nights copy; rm -rf nights; mv copy nights; }"});
  }

  std::set<std::string> nightsBegun() const {
    const std::vector<std::string> names = split(readFileIfAny(box_.path("begun")), '\n');
    return {names.begin(), names.end()};
  }

  void readNewLines(int exit) {
    const std::vector<std::string> lines =
        split(readFileIfAny(box_.path("nights/history.tsv")), '\n');
    for (; linesRead_ < lines.size(); ++linesRead_) {
      const std::vector<std::string> words = split(lines[linesRead_], '\t');
      const bool isGood = words.at(2) == "good";
      if (!plans_.contains(words[0])) {
        EXPECT_FALSE(isGood) << "it never ran";
        continue;
      }
      EXPECT_TRUE(recorded_.insert(words[0]).second) << "it is recorded twice";
      judge(plans_.at(words[0]).first, plans_.at(words[0]).second, isGood);
    }
    if (exit >= 0) {
      EXPECT_EQ(std::to_string(exit), split(lines.at(lines.size() - 1), '\t').at(1));
    }
  }

  void judge(const Plan& plan, bool accepts, bool isGood) {
    std::array<bool, kCases>& wasRight = rightWhenAccepted_[plan.product];
    bool isWorse = false;
    for (size_t index = 0; index < kCases; ++index) {
      const Fate fate = plan.fates[index];
      isWorse |= wasRight[index] && fate > Fate::kListed && fate != Fate::kNotSelected;
    }
    if (!isGood) {
      caughtRegressions += isWorse && plan.isWhole() ? 1 : 0;
      return;
    }
    ++goodNights;
    EXPECT_TRUE(plan.isWhole());
    EXPECT_TRUE(!isWorse || accepts) << "a night is good, though worse than the last accepted one";
    if (accepts) wasRight = {};
    for (size_t index = 0; index < kCases; ++index)
      wasRight[index] |= plan.fates[index] <= Fate::kAgrees;
  }

  Random random_;
  Sandbox box_;
  Plan last_;
  /// With whether --accept was given.
  std::map<std::string, std::pair<Plan, bool>> plans_;
  std::set<std::string> recorded_;
  size_t linesRead_ = 0;
  /// By product: the cases that a good night has shown as expected, since the last --accept.
  std::map<int, std::array<bool, kCases>> rightWhenAccepted_;
};

TEST(RandomHistories, NoNightIsGoodWhileWorseThanTheLastAcceptedOne) {
  const uint64_t stories = parseNumber(
      "GB10_CTS_STORIES", environmentVariable("GB10_CTS_STORIES").value_or("150"), 100, 1'000'000);
  size_t goodNights = 0;
  size_t caughtRegressions = 0;
  size_t kills = 0;
  for (uint64_t seed = 1; seed <= stories && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Story story(seed);
    for (int night = 0; night < 12; ++night) story.liveOneNight();
    story.expectEveryNightRecorded();
    goodNights += story.goodNights;
    caughtRegressions += story.caughtRegressions;
    kills += story.kills;
  }
  fmt::print("{} good nights, {} regressions caught, {} kills\n", goodNights, caughtRegressions,
             kills);
  EXPECT_GT(goodNights, stories);
  EXPECT_GT(caughtRegressions, stories / 2);
  EXPECT_GT(kills, stories);
}

}  // namespace
}  // namespace gb10
