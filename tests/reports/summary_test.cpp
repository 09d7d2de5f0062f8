// What a run prints at its end.

#include "reports/render/summary.h"

#include <gmock/gmock.h>

#include "reports/render/details.h"
#include "reports/report_file.h"
#include "support/text.h"
#include "tests/common/runs.h"
#include "tests/common/sample.h"

namespace gb10 {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string summaryText(const Report& report) { return textOf(summaryOf(report, {"r.json"})); }

TEST(Summary, OfTheRecordedHealthyRunIsAllThatIsPrinted) {
  const Report report = readReport(sourceFolder() / "reports/recorded/h200.json.gz");
  EXPECT_EQ(troubleText(report), "");
  const std::string text = summaryText(report);
  for (const char* const part :
       {"NVIDIA H200, compute capability 9.0, driver 580.178.04, CUDA toolkit 13.0.88\n",
        "Answers:  Right in ", "Speed:    Normal: clock ", "Toolkit:  No new fault in ",
        "The known ones are NVIDIA's, not this machine's.\n",
        " from Triton, each with a way round.\n", "which is normal", "Unusual:  Nothing.",
        "Next:     Nothing to do.", "\nVerdict: pass. "}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  const std::string details = detailsText(report);
  EXPECT_THAT(details, AllOf(HasSubstr("    Triton: Not known.\n    Way round: "),
                             HasSubstr("\n      tl.abs(x).to(tl.int32)\n")));
  EXPECT_THAT(details, AllOf(HasSubstr("refused at compile: normal for this GPU"),
                             Not(HasSubstr("NOT as expected")), Not(HasSubstr("bind"))));
}

TEST(Summary, HasAtMost15LinesWhateverWentWrong) {
  Report report = sampleReport(600);
  for (size_t index = 0; CaseResult & result : report.cases) {
    result.verdict = kVerdicts[index++ % std::size(kVerdicts)];
    result.agrees = false;
    result.cause = Cause::kMemory;
  }
  report.health = {.state = HealthState::kHealthy, .notes = {kHostileText}};
  report.xids = {{31, kHostileText}};
  report.environment[kLibraries] = {{kHostileText, kHostileText}};
  report.environment["toolkit"] = {{"nvrtc", "13.2.78"}};
  report.settings.thorough = true;
  addVote(report, {{.sm = 1, .lanes = {3}}}).measurements.set("tested_mib", 5);
  report.cases.push_back(sampleCase("health", "Soak", "default"));
  report.probes["health/Soak"].traits = {Trait::kSoak};
  plantEverywhere(report, kHostileText);
  EXPECT_LE(std::ranges::count(summaryText(report), '\n'), 15);
  EXPECT_LE(std::ranges::count(textOf(summaryOf(report, {"r.json", true})), '\n'), 15);
  EXPECT_THAT(summaryText(report), Not(HasSubstr("\x01")));
}

TEST(Summary, SendsTheOwnerOfAFaultyChipToItsMakerAndBlamesNoSoftware) {
  Report report = sampleReport(2);
  addVote(report, {{.sm = 3, .quarter = 2, .lanes = {5}, .instructions = {"popc.b32"}}});
  EXPECT_THAT(
      summaryText(report),
      AllOf(HasSubstr("The hardware is at fault: SM 3, quarter 2, lane 5 is wrong in popc.b32.\n"),
            HasSubstr("Ask the machine's maker"), HasSubstr("Text for the maker"),
            Not(HasSubstr("follow"))));
  makeFail(report.cases[0]);
  report.cases[0].miscompilations = {{.family = "popc.b32"}};
  report.probes["launch/Shape"].traits = {Trait::kTestsCompiler};
  EXPECT_THAT(summaryText(report), AllOf(HasSubstr("other wrong outputs probably follow"),
                                         Not(HasSubstr("NEW")), Not(HasSubstr("file a bug"))));
}

TEST(Summary, ClearsNoUnitOnTheWordOfACaseThatThenFaulted) {
  Report report = sampleReport(1);
  CaseResult& vote = addVote(report);
  EXPECT_THAT(summaryText(report), HasSubstr("Every lane of 6 SMs agrees in 10 instructions"));
  makeFail(vote, Outcome::kFault);
  EXPECT_THAT(summaryText(report), HasSubstr("Not every unit was checked"));
}

TEST(Summary, CallsNothingRightThatWasNotChecked) {
  Report report = sampleReport(3);
  EXPECT_THAT(summaryText(report), AllOf(HasSubstr("Right in 3 checked cases."),
                                         HasSubstr("Not measured"), HasSubstr("Not searched")));
  report.cases[0] = {.id = "a", .verdict = Verdict::kNotRun};
  EXPECT_THAT(summaryText(report), HasSubstr("Right so far, in 2 cases. 1 case did not run."));
  makeFail(report.cases[1]);
  makeFail(report.cases[2], Outcome::kTimeout);
  EXPECT_THAT(summaryText(report),
              AllOf(HasSubstr("FAILED in 2 cases (launch/Shape): wrong output, a time-out."),
                    HasSubstr("render 'r.json' -o issue.md")));

  Report offline = sampleReport(3);
  offline.settings.offline = true;
  offline.environment.clear();
  offline.probes.begin()->second.needsGpu = false;
  EXPECT_THAT(textOf(summaryOf(offline), true),
              AllOf(HasSubstr("Not checked: no kernel ran"), Not(HasSubstr("\033[32m"))));
}

TEST(Summary, NamesWhatIsUnusualAndARefusalThatIsNotNormal) {
  Report report = sampleReport(2);
  makeFail(report.cases[0], Outcome::kRefused);
  report.cases[0].verdict = Verdict::kObserved;
  report.cases[0].agrees = false;
  EXPECT_THAT(summaryText(report),
              AllOf(HasSubstr("Unusual:  1 case (launch/Shape) went otherwise than was inferred"),
                    Not(HasSubstr("normal"))));
  EXPECT_THAT(detailsText(report), HasSubstr("NOT as expected"));
}

TEST(Summary, PutsAWrongAnswerBeforeSlownessAndSlownessBeforeAGuess) {
  Report report = sampleReport(3);
  makeFail(report.cases[0]);
  report.cases[0].cause = Cause::kStrict;
  EXPECT_THAT(summaryText(report), HasSubstr("Only the project's guesses failed."));
  report.health = {.state = HealthState::kDegraded};
  report.cases[1].verdict = Verdict::kFail;
  report.cases[1].health = HealthState::kDegraded;
  EXPECT_THAT(summaryText(report), HasSubstr("Read the notes on speed"));
  makeFail(report.cases[2]);
  EXPECT_THAT(summaryText(report), HasSubstr("If it fails again, file a bug."));
}

TEST(Summary, CountsApartAFeatureThatIsHeldBack) {
  Report report = sampleReport(2);
  report.cases[0].feature = "works";
  report.cases[1] = {
      .feature = "faults", .verdict = Verdict::kUnsupported, .cause = Cause::kNeedsExploratory};
  EXPECT_THAT(summaryText(report), HasSubstr("1 of 2 work. 1 is tried only with --exploratory.\n"));
  report.cases[1].cause = Cause::kNotOffered;
  EXPECT_THAT(summaryText(report), HasSubstr("1 of 2 work. One was not shown to work.\n"));
}

TEST(Summary, IsInColourOnATerminalAloneAndItsTablesComeOnRequest) {
  constexpr const char* kTableHeading = "observed known_issue unsupported";
  Sandbox box;
  box.useStandIn();
  const std::string plain = box.cts(baselineRun()).output;
  EXPECT_THAT(plain, AllOf(Not(HasSubstr("\033")), Not(HasSubstr(kTableHeading))));
  EXPECT_THAT(box.cts(baselineRun({"--details"})).output, HasSubstr(kTableHeading));
  const size_t command = plain.find("gb10-cts render");
  const std::string program = buildFolder() / "bin/gb10-cts";
  EXPECT_THAT(
      box.run({"sh", "-c", "PATH=$0 " + plain.substr(command, plain.find('\n', command) - command),
               buildFolder() / "bin"})
          .output,
      HasSubstr(kTableHeading));

  const auto onTerminal = [&] {
    return box
        .run({"script", "-qec", shellQuoted(program) + ' ' + join(baselineRun(), " "), "/dev/null"})
        .output;
  };
  box.options.environment["TERM"] = "xterm";
  box.options.environment["NO_COLOR"] = std::nullopt;
  EXPECT_THAT(onTerminal(), HasSubstr("\033[32mVerdict: pass"));
  box.options.environment["NO_COLOR"] = "1";
  EXPECT_THAT(onTerminal(), AllOf(HasSubstr("Verdict: pass"), Not(HasSubstr("\033[32m"))));
}

TEST(Progress, CountsTheCompiles) {
  Sandbox box;
  box.options.environment["GB10_CTS_CACHE_DIR"] = box.path("cache");
  const std::string command = shellQuoted((buildFolder() / "bin/gb10-cts").string()) +
                              " run --offline --filter 'cluster/Kernels.*'";
  EXPECT_THAT(box.run({"script", "-qec", command, "/dev/null"}).output,
              testing::ContainsRegex(R"(\[[0-9]+/[1-9][0-9]*\] compiling kernels)"));
}

}  // namespace
}  // namespace gb10
