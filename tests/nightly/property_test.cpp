// Random histories, through the real nightly logic, with kills at any step.

#include <fstream>
#include <set>

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include "reports/report_file.h"
#include "support/random.h"
#include "support/text.h"
#include "tests/common/sandbox.h"
#include "tests/nightly/kill_switch.h"
#include "tests/nightly/referee.h"
#include "tools/nightly/night.h"

namespace gb10 {
namespace {

/// One random history, in a folder that its owner also uses.
class Story {
 public:
  explicit Story(uint64_t seed) : random_(seed), weather_(random_) {}

  void liveOneNight() {
    if (oneIn(10)) copyHistory();
    if (oneIn(3)) leaveOwnersFile();
    live(weather_.next(), oneIn(3) ? static_cast<int>(random_.integer(1, 40)) : 0);
    for (const std::string& file : ownersFiles_)
      EXPECT_EQ(readFileIfAny(box_.path(file)), file) << "it is lost";
  }

  /// Whatever has happened, a machine that is sound again can be accepted, and is then good.
  void recover() {
    live({.accepts = true}, 0);
    EXPECT_EQ(recorded_, nightsBegun());
    EXPECT_EQ(live({.speeds = {2100, 225}}, 0), 0);
  }

  Referee referee;
  size_t goodNights = 0;
  size_t kills = 0;

 private:
  bool oneIn(int chances) { return random_.integer(1, chances) == 1; }

  int live(NightPlan plan, int killAt) {
    const int exit = call(plan, killAt);
    plan.wasKilled = exit < 0;
    for (const std::string& night : nightsBegun()) plans_.try_emplace(night, plan);
    readNewLines(exit);
    return exit;
  }

  /// Runs a night in a process of its own. Gives its exit status, or -1 if it was killed.
  int call(const NightPlan& plan, int killAt) {
    const Report report = plan.report(random_);
    const auto runSuite = [&](const Path& folder, bool resumes) {
      if (resumes) return 2;
      std::ofstream(box_.path("begun"), std::ios::app) << folder.filename().string() << '\n';
      if (plan.leavesNoReport) return 3;
      writeReport(folder / "report.json", report);
      std::ofstream(box_.path("reported"), std::ios::app) << folder.filename().string() << '\n';
      return report.verdict() == RunVerdict::kPass   ? 0
             : report.verdict() == RunVerdict::kFail ? 1
                                                     : 3;
    };
    const NightOptions options{box_.path("nights"), static_cast<uint64_t>(random_.integer(1, 3)),
                               plan.accepts};
    const pid_t child = fork();
    if (child == 0) {
      const Descriptor nowhere(open("/dev/null", O_WRONLY));
      dup2(nowhere.get(), STDOUT_FILENO);
      dup2(nowhere.get(), STDERR_FILENO);
      killAtChange(killAt);
      try {
        std::_Exit(exitStatusOf(runNight(options, runSuite).status));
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

  /// Under names that are as near to the history's own as they can be.
  void leaveOwnersFile() {
    std::vector<std::string> names = {"2026-03-01T10:00:00Z/report.json",
                                      "2020-01-01T000000.000Z/report.md",
                                      "latest.new/model.bin",
                                      "running.new",
                                      "baseline-notes.json.gz",
                                      "speeds.json.damaged"};
    for (const std::string& night : recorded_) {
      if (std::filesystem::exists(box_.path("nights/" + night)))
        names.push_back(night + (oneIn(2) ? "/notes.txt" : "/logs/report.json"));
    }
    const std::string file = "nights/" + names[random_.integer(0, std::ssize(names) - 1)];
    box_.write(file, file);
    ownersFiles_.insert(file);
  }

  std::set<std::string> nightsBegun() const {
    const std::vector<std::string> names = split(readFileIfAny(box_.path("begun")), '\n');
    return {names.begin(), names.end()};
  }

  void readNewLines(int exit) {
    const std::vector<std::string> lines =
        split(readFileIfAny(box_.path("nights/history.tsv")), '\n');
    std::string firstBadExit = "0";
    for (; linesRead_ < lines.size(); ++linesRead_) {
      const std::vector<std::string> words = split(lines[linesRead_], '\t');
      if (firstBadExit == "0") firstBadExit = words.at(1);
      EXPECT_EQ(words.at(1) == "0", words.at(2) == "good" || words.at(2) == "busy");
      if (!plans_.contains(words[0])) {
        EXPECT_NE(words.at(1), "0") << "it never ran";
        continue;
      }
      EXPECT_TRUE(recorded_.insert(words[0]).second) << "it is recorded twice";
      NightPlan plan = plans_.at(words[0]);
      plan.leavesNoReport = !contains(readFileIfAny(box_.path("reported")), words[0]);
      told_ += fmt::format("{}: {}\n", words.at(2), plan.describe());
      EXPECT_EQ(referee.judge(plan, words.at(2)), "") << "the last night is green:\n" << told_;
      goodNights += words.at(2) == "good" ? 1 : 0;
    }
    if (exit >= 0) {
      EXPECT_EQ(std::to_string(exit), firstBadExit);
    }
  }

  Random random_;
  Weather weather_;
  Sandbox box_;
  std::map<std::string, NightPlan> plans_;
  std::set<std::string> recorded_;
  std::set<std::string> ownersFiles_;
  std::string told_;
  size_t linesRead_ = 0;
};

TEST(RandomHistories, NoNightIsFalselyGreenAndNoFileIsLost) {
  const uint64_t stories = parseNumber(
      "GB10_CTS_STORIES", environmentVariable("GB10_CTS_STORIES").value_or("200"), 200, 1'000'000);
  size_t goodNights = 0;
  size_t kills = 0;
  std::map<std::string, size_t> caught;
  for (uint64_t seed = 1; seed <= stories && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Story story(seed);
    for (int night = 0; night < 14; ++night) story.liveOneNight();
    story.recover();
    goodNights += story.goodNights;
    kills += story.kills;
    for (const auto& [harm, count] : story.referee.caught()) caught[harm] += count;
  }
  fmt::print("{} good nights, {} kills\n", goodNights, kills);
  EXPECT_GT(goodNights, 4 * stories);
  EXPECT_GT(kills, stories);
  for (const char* const harm :
       {"a worse case", "a slower clock", "slower memory", "a stuck clock", "crawling memory",
        "a new Xid", "a grave Xid", "lost hardware", "another name", "nights that nobody judged"}) {
    fmt::print("{} nights failed for {} alone\n", caught[harm], harm);
    EXPECT_GT(caught[harm], 0) << "the stories never tried " << harm;
  }
}

}  // namespace
}  // namespace gb10
