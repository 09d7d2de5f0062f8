#include <map>

#include <fmt/core.h>

#include "reports/render/case_text.h"
#include "reports/render/escape.h"
#include "reports/render/render.h"
#include "reports/render/summary.h"
#include "reports/xids.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// Test cases as XML, and the counts that their parent element carries.
struct Tally {
  std::string xml;
  size_t tests = 0;
  size_t failures = 0;
  size_t errors = 0;
  size_t skipped = 0;

  std::string attributes(double milliseconds) const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")", tests,
                       failures, errors, skipped, milliseconds / 1000);
  }
};

struct Suite {
  Tally tally;
  double milliseconds = 0;
};

std::string attribute(std::string_view text) { return escapeMarkup(oneLine(text, 1000)); }

/// JUnit has no word for an observation, and showing one as a pass would claim too much.
std::string verdictElement(const Report& report, const CaseResult& result, Tally& tally) {
  if (result.verdict == Verdict::kPass) return "";
  if (result.verdict == Verdict::kFail) {
    ++tally.failures;
    return fmt::format(R"(<failure type="{}" message="{}">{}replay    {}</failure>)",
                       result.outcome ? nameOf(*result.outcome) : "fail", attribute(result.reason),
                       escapeMarkup(describeCase(report, result)),
                       escapeMarkup(report.replayCommand(result)));
  }
  if (result.verdict == Verdict::kNotRun) {
    ++tally.errors;
    return fmt::format(R"(<error type="not_run" message="{}"/>)",
                       attribute(withAdvice(result.reason, result.advice)));
  }
  ++tally.skipped;
  return fmt::format(R"(<skipped message="{}: {}"/>)", nameOf(result.verdict),
                     attribute(withAdvice(result.reason, result.advice)));
}

void addCase(const Report& report, const CaseResult& result, Suite& suite) {
  ++suite.tally.tests;
  suite.milliseconds += result.durationMs;
  const std::string element = verdictElement(report, result, suite.tally);
  suite.tally.xml +=
      fmt::format(R"(    <testcase classname="{}.{}" name="{}" time="{:.6f}"{})"
                  "\n",
                  attribute(result.suite), attribute(result.probe), attribute(result.id),
                  result.durationMs / 1000, element.empty() ? "/>" : ">" + element + "</testcase>");
}

}  // namespace

std::string renderJunit(const Report& report) {
  std::map<std::string, Suite> suites;
  for (const CaseResult& result : report.cases) addCase(report, result, suites[result.suite]);
  // A reader of JUnit sees only test cases, so an incomplete run needs one that is not green.
  if (report.verdict() == RunVerdict::kIncomplete && report.count(Verdict::kNotRun) == 0) {
    addCase(report,
            {.id = "run",
             .suite = "run",
             .probe = "Complete",
             .reason = summaryOf(report).whyIncomplete},
            suites["run"]);
  }
  if (failsForXids(report)) {
    std::vector<std::string> names;
    for (const uint64_t code : unexplainedXidsOf(report)) names.push_back(describeXid(code));
    Tally& tally = suites["run"].tally;
    ++tally.tests;
    ++tally.failures;
    tally.xml += fmt::format(
        R"(    <testcase classname="run.Xids" name="xids" time="0"><failure type="xid" message="{}"/></testcase>)"
        "\n",
        attribute("The driver logged " + join(names, ", ")));
  }

  const std::string properties = fmt::format(
      R"(<properties><property name="device" value="{}"/><property name="seed" value="{}"/>)"
      R"(<property name="gb10-cts" value="{}"/></properties>)",
      attribute(describeDevice(report)), report.settings.seed, attribute(report.toolVersion));
  Tally total;
  for (const auto& [name, suite] : suites) {
    total.xml +=
        fmt::format("  <testsuite name=\"{}\" {} timestamp=\"{}\">\n    {}\n{}  </testsuite>\n",
                    attribute(name), suite.tally.attributes(suite.milliseconds),
                    attribute(report.startedAt), properties, suite.tally.xml);
    total.tests += suite.tally.tests;
    total.failures += suite.tally.failures;
    total.errors += suite.tally.errors;
    total.skipped += suite.tally.skipped;
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gb10-cts\" "
      "{}>\n{}</testsuites>\n",
      total.attributes(report.durationMs), total.xml);
}

}  // namespace gb10
