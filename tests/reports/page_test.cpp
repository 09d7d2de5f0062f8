// What the page says of a run.

#include "reports/health/telemetry.h"
#include "reports/provocation.h"
#include "reports/render/summary.h"
#include "reports/to_json.h"
#include "tests/common/sample.h"
#include "tests/reports/page_fixture.h"

namespace gb10 {
namespace {

void leaveUnrun(CaseResult& result, Verdict verdict, const std::string& reason) {
  result.verdict = verdict;
  result.reason = reason;
  result.outcome.reset();
  result.stage.reset();
}

/// A run of three cases that ends in each way that the summary tells apart.
std::map<std::string, Report> everyEnding() {
  std::map<std::string, Report> reports;
  const auto run = [&](const std::string& name) -> Report& {
    return reports[name] = sampleReport(3);
  };
  const auto end = [&](const std::string& name, Verdict verdict, Cause cause) -> CaseResult& {
    CaseResult& result = run(name).cases[0];
    if (verdict == Verdict::kUnsupported || verdict == Verdict::kNotRun)
      leaveUnrun(result, verdict, "Why.");
    else
      makeFail(result, cause == Cause::kSpeed ? Outcome::kOk : Outcome::kWrongOutput);
    result.verdict = verdict;
    result.cause = cause;
    return result;
  };
  run("pass");
  end("wrong", Verdict::kFail, Cause::kUnexpected);
  end("users-wrong", Verdict::kFail, Cause::kUnexpected).isUsers = true;
  end("users-unchecked", Verdict::kUnsupported, Cause::kNotOffered).isUsers = true;
  end("strict", Verdict::kFail, Cause::kStrict);
  end("surprise", Verdict::kObserved, Cause::kUnexpected).agrees = false;
  end("erratum", Verdict::kKnownIssue, Cause::kErratum).erratum = "cos-off";
  end("listed", Verdict::kKnownIssue, Cause::kListed);
  end("memory", Verdict::kUnsupported, Cause::kMemory);
  end("not-run", Verdict::kNotRun, Cause::kObstacle);
  end("stopped", Verdict::kNotRun, Cause::kNotReached);
  reports["stopped"].stop("The run stopped", EnvironmentError("it was interrupted", "Go on"));
  reports["resumable"] = reports["stopped"];
  end("new-miscompilation", Verdict::kFail, Cause::kUnexpected).miscompilations = {
      {.family = "add"}};
  reports["new-miscompilation"].probes.begin()->second.traits = {Trait::kTestsCompiler};
  run("healthy").health = {.state = HealthState::kHealthy};
  for (const HealthState state :
       {HealthState::kUnknown, HealthState::kBusy, HealthState::kDegraded}) {
    for (const std::string kind : {"", "-strict", "-fault"}) {
      const std::string name = std::string(nameOf(state)) + kind;
      CaseResult& timed =
          end(name, kind.empty() ? Verdict::kObserved : Verdict::kFail, Cause::kSpeed);
      timed.health = state;
      if (kind == "-strict") timed.cause = Cause::kStrict;
      reports[name].health = {.state = state};
    }
  }
  addVote(run("units-agree"));
  addVote(run("faulty-unit"),
          {{.sm = 2, .quarter = 1, .lanes = {5}, .instructions = {"popc.b32"}}});
  CaseResult& unexplained = addVote(run("units-differ"));
  makeFail(unexplained);
  unexplained.units->unexplained = 1;
  (reports["units-still-differ"] = reports["units-differ"]).settings.thorough = true;
  Report& thorough = run("little-memory");
  thorough.settings.thorough = true;
  thorough.environment["device"].set("memory_gib", 119);
  thorough.cases[0].measurements.set("tested_mib", 2048);
  run("xid").xids = {{13, ""}};
  run("grave-xid").xids = {{79, ""}};
  run("bad-release").environment["toolkit"] = {{"nvrtc", "13.2.78"}};
  run("sabotage").settings.sabotage = true;
  run("unused").probes.begin()->second.needsGpu = false;
  Report& offline = reports["offline"] = reports["unused"];
  for (CaseResult& result : offline.cases) result.feature.clear();
  offline.settings.offline = true;
  offline.environment.erase("device");
  return reports;
}

TEST_F(Page, GivesTheTerminalsAnswersForEveryKindOfEnding) {
  Json printed;
  std::set<std::string> nextSteps;
  for (const auto& [name, report] : everyEnding()) {
    const ReportPlace place{"report.json", name == "resumable"};
    add(name, report, place);
    printed[name] = textOf(summaryOf(report, place));
    nextSteps.insert(summaryOf(report, place).nextStep);
  }
  EXPECT_EQ(nextSteps.size(), 20) << "One for each that summary.cpp can give";
  expectInBrowser(sampleReport(3), "const printed = " + jsonLine(printed) + R"js(;
    const unearned = {offline: 'GPU not tested', unused: 'GPU not tested', sabotage: 'self-check'};
    const nextSteps = {};
    for (const [name, terminal] of Object.entries(printed)) {
      await visit(`${name}.html`);
      const lines = all('.card').flatMap((card) => [...card.querySelectorAll('p')].map((line, index) =>
        (index ? '' : `${card.firstChild.textContent}:`).padEnd(10) + line.textContent));
      const [, answers, command, verdict, rest] = /^.*?\n(.*?)\n +[\w ]+: (gb10-cts .*?)\nVerdict: (\w+).*?\n(.*)/s.exec(terminal);
      nextSteps[name] = text('#next span');
      same([name, [...lines, `Next:     ${nextSteps[name]}`].join('\n')], [name, answers]);
      const offered = texts('#next .replay');
      if (terminal.includes('Text for a bug')) same([name, offered.map((line) => line.split(' ')[1])], [name, ['run', 'render']]);
      else same([name, offered], [name, command.endsWith('--format text') ? [] : [command]]);
      holds(text('#next'), rest.trim());
      same([text('#verdict'), one('#verdict').className === 'good'],
           [unearned[name] ?? verdict, verdict === 'pass' && !unearned[name]]);
    }
    holds(nextSteps['users-unchecked'], 'could not be checked');
    holds(nextSteps.strict, 'guesses');
    same([printed.strict.includes('bug'), nextSteps['busy-strict']], [false, nextSteps.busy]);
    holds(nextSteps.busy, 'idle');
    await visit('offline.html');
    same([/pass/i.test(page().title), all('.works, .good').length], [false, 0]);
    await visit('bad-release.html');
    holds(text('header'), 'Driver 580.95.05');
    holds(text('header'), 'CUDA toolkit (NVRTC) 13.2.78');)js");
}

TEST_F(Page, DrawsTheChipWithItsFaultyUnitsAndClearsNoneThatDidNotAnswer) {
  Report report = sampleReport(1);
  report.environment["device"].set("multiprocessors", 7);
  Report unfinished = report;
  addVote(unfinished).verdict = Verdict::kNotRun;
  add("unfinished", unfinished);
  addVote(report, {{.sm = 2, .quarter = 1, .lanes = {5}, .instructions = {"<b>popc"}},
                   {.sm = 4, .lanes = {0, 9}, .instructions = {"shared memory"}}});
  expectInBrowser(report, R"js(
    same(texts('.sm'), ['0', '1', '2×', '3', '4××××', '5', '6????']);
    same([all('.quarter.works').length, one('.quarter.fail').title], [19, 'SM 2, quarter 1, lane 5: faulty']);
    holds(texts('#chip li')[0], 'is wrong in <b>popc');
    holds(texts('#chip li')[1], 'SM 4, every quarter, lanes 0 9');
    holds(withText('.card', 'Faulty').querySelector('a').href, 'chip');
    await visit('unfinished.html');
    same([all('.quarter.works').length, all('.quarter.not_run').length], [0, 28]);)js");
}

TEST_F(Page, PlotsEachSpeedAgainstTheBandsThatJudgeIt) {
  Report report = sampleReport(3);
  addSpeeds(report);
  report.health->state = HealthState::kDegraded;
  report.cases[0].samples = {{"idle_read_gb_s", {231, 150, 60}}, {"launch_latency_us", {5}}};
  report.cases[1].samples = {{"sm_clock_mhz", {300}}};
  report.cases[1].measurements.set(telemetry::kClockCap, 1212);
  report.cases[2].probe = "Soak";
  report.cases[2].timeline = {{{"sm_clock_mhz", 2400}}};
  report.probes["launch/Soak"].traits = {Trait::kSoak};
  add("stranger", report);
  report.environment["device"].set("name", "NVIDIA GB10");
  expectInBrowser(report, R"js(
    same(all('.key').map((key) => [...key.childNodes].map((part) => part.textContent)), [
      ['slow under 200 GB/s', 'fails under 115 GB/s'], ['No band judges it.'],
      ['slow under 950 MHz', 'fails under 700 MHz'], ['slow under 1900 MHz', 'fails under 1400 MHz']]);
    const zonesOver = (dot) => [...dot.parentNode.querySelectorAll('rect')]
        .filter((zone) => zone.y.baseVal.value < dot.cy.baseVal.value).map((zone) => zone.classList[1]);
    same(all('circle').map(zonesOver), [[], ['low'], ['low', 'fault'], [], ['low', 'fault'], []]);
    same(all('rect').filter((zone) => zone.y.baseVal.value < 0 || !zone.checkVisibility()).length, 0);
    same(new Set(all('rect').map((zone) => frame.contentWindow.getComputedStyle(zone).fill)).size, 2);
    holds(text('#health'), 'the run was judged by those of 0.1.0');
    await visit('stranger.html');
    same(all('.zone').length, 0);
    holds(text('#health'), 'No bands are recorded');)js");
}

Report reportOfEveryKind() {
  Report report = sampleReport(64);
  for (const size_t index : {33, 34, 35}) makeFail(report.cases[index]);
  report.cases[0].expectation->illegal = true;
  const auto add = [&](const std::string& suite, const std::string& probe,
                       const std::string& feature) -> CaseResult& {
    report.cases.push_back(sampleCase(suite, probe, std::to_string(report.cases.size())));
    report.cases.back().feature = feature;
    return report.cases.back();
  };
  for (const std::string detail : {"Feature 'a'", "Feature 'b'"}) {
    leaveUnrun(add("mma", "ExactProduct", "FP4"), Verdict::kUnsupported,
               "It needs sm_120f, and the compiler refuses it for sm_90a: " + detail);
    report.cases.back().gist = "It needs sm_120f.";
  }
  leaveUnrun(add("memory", "Managed", ""), Verdict::kUnsupported, "Only on an integrated GPU.");
  add("memory", "Litmus", "ordering").measurements.set(kNotProvoked, "release");
  makeFail(add("user", "FileSaxpy", ""), Outcome::kRefused);
  CaseResult& known = add("math", "Approximate", "cos");
  makeFail(known, Outcome::kWrongOutput, "Erratum cos-off: cos is a little off. Seen on: H100.");
  known.verdict = Verdict::kKnownIssue;
  known.erratum = "cos-off";
  known.gist = "cos is a little off.";
  return report;
}

TEST_F(Page, GroupsWhatIsNotPlainlyRightAndCountsAsItLists) {
  expectInBrowser(reportOfEveryKind(), R"js(
    same(texts('.card strong'), ['Failed', 'Not measured', 'Not searched', 'Nothing']);
    same(texts('#counts a').slice(0, 2), ['×4 failed', 'k1 known to go wrong']);
    same(texts('.group h3 a'), ['launch/Shape: 3 of 64 cases failed, wrong output',
      'user/FileSaxpy: 1 case failed, refused at launch (CUDA_ERROR_INVALID_VALUE)']);
    same(texts('.shared code'), ['cluster=1', 'smem=0', 'grid=1']);
    holds(text('.shared'), '29 other cases');
    same(texts('#failures h3'), ['launch/Shape 3 of 64 cases failed', 'user/FileSaxpy 1 case failed']);
    same(all('#suites .cell').map((cell) => cell.classList[1]),
         ['fail', 'unsupported', 'unsupported', 'not_provoked', 'fail', 'known_issue']);
    same(texts('#unsupported li a'), ['2 cases', '1 case']);
    holds(text('#unsupported li'), 'It needs sm_120f');
    holds(text('#known li'), 'cos is a little off.');
    same(texts('#capabilities h3').map((heading) => heading.split(' (')[0]),
         ['Failed or unexpected', 'Wrong in a known way', 'Right, but not provoked', 'No output checked']);
    same(texts('.capability .count'), ['63 cases', '1 case', '1 case', '2 cases']);
    for (const row of all('.capability, .counted')) {
      click(row.querySelector('a'));
      same(text('#found'), (row.querySelector('.count') ?? row.firstChild).textContent);
    }
    click(one('.group a'));
    same(text('#found'), '3 cases');
    click(one('#known a'));
    holds(text('#list .case'), 'erratum: A known fault');)js");
}

TEST_F(Page, HasMapsThatAreLabelledCountedAndWholeInANarrowWindow) {
  Report report = reportWithEveryChart();
  for (int grid = 2; grid <= 14; ++grid) {
    report.cases.push_back(
        sampleCase("launch", "Shape", "grid" + std::to_string(grid),
                   {{"block", 1024}, {"cluster", 0}, {"smem", 0}, {"grid", grid}}));
  }
  makeFail(report.cases.back());
  expectInBrowser(report, R"js(
    same(texts('#launch .axis').slice(0, 2), ['threads in a block\u00a0→', 'blocks in a cluster\u00a0↓']);
    same(all('.grid').filter((grid) => !/\w.*→\w.*↓/.test(grid.textContent)).length, 0);
    same(texts('#launch .legend > span'), ['×failed', 'checked and right']);
    same(all('.grids').map((maps) => maps.previousSibling.className), Array(4).fill('legend'));
    const cell = one('#launch .cell.fail');
    holds(cell.title, '1 of 14 cases: failed');
    click(cell);
    same(text('#found'), '1 case');
    holds(text('#list details[open] .replay'), "--filter 'launch/Shape.Run/grid14'");
    holds(text('#list details[open] dl'), 'cuLaunchKernelEx: CUDA_SUCCESS');
    click(one('#every-result'));
    same(text('#found'), '14 cases');

    const cutOff = () => all('.cell').filter((each) => {
      const {left, right} = each.getBoundingClientRect();
      return left < 0 || right > each.closest('.grids, .suites').getBoundingClientRect().right;
    }).length;
    const fit = () => [all('#launch .cell').length, cutOff(), page().body.scrollWidth <= page().documentElement.clientWidth];
    await resize(400);
    same(fit(), [576, 0, true]);
    await visit('page.html', 320);
    same(fit(), [576, 0, true]);)js");
}

TEST_F(Page, KeepsTextTextAndNeedsNothingElse) {
  Report report = reportWithEveryChart();
  report.cases.erase(report.cases.begin(), report.cases.begin() + 570);
  report.cases.back().params.set("feature", kHostileText);
  makeFail(report.cases[0]);
  report.cases[1].verdict = Verdict::kUnsupported;
  report.cases[2].verdict = Verdict::kKnownIssue;
  report.cases[2].erratum = kHostileText;
  plantEverywhere(report, kHostileText);
  report.environment["driver"].set("version", kHostileText);
  report.probes["launch/" + kHostileText].source = "javascript:alert(1)";
  expectInBrowser(report, R"js(
    const markup = '<img src=x onerror=';
    const isInert = () => same([all('script').length, all('[src], [onerror], link, a:not([href^="#"])').length,
      page().title.startsWith('gb10-cts')], [2, 0, true]);
    all('#list summary').forEach(click);
    same(all('#list dl').length, 9);
    isInert();
    for (const part of ['h1', '#versions', '#caveats', '#attention', '#failures', '#capabilities',
      '#known', '#unsupported', '#list', '#environment']) holds(text(part), markup);
    await reload();
    same(all('#list details[open]').length, 9);
    await visit(frame.contentWindow.location.href);
    same(all('#list details[open]').length, 1);
    click(one('.group a'));
    await reload();
    same(text('#found'), '1 case');
    holds(text('#list .replay'), `"'\\''><img src=x`);

    const keys = ['q', 'result', 'case', 'probe', 'cell', 'ending', 'cause', 'at', '__proto__'];
    await visit(`page.html#${keys.map((key) => `${key}=${encodeURIComponent(`${markup}0>(["`)}`).join('&')}&x=%`);
    isInert();
    same(text('#found'), '0 cases');
    for (const part of ['#scopes', '#remark', '#results']) holds(text(part), markup);)js");
}

}  // namespace
}  // namespace gb10
