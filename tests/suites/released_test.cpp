// What has been released, or written down, against the probes of today.

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "fixtures/probe/catalog.h"
#include "reports/report_file.h"
#include "support/text.h"
#include "support/text_file.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

std::vector<Report> recordedReports() {
  const std::filesystem::directory_iterator folder(sourceFolder() / "reports/recorded");
  std::vector<Report> reports;
  for (const Path& file : std::set<Path>(begin(folder), end(folder))) {
    reports.push_back(readReport(file));
  }
  return reports;
}

TEST(Released, NoCaseIdIsLost) {
  std::set<std::string> ids;
  const Catalog catalog({});
  for (const PlannedCase& planned : catalog.plan()) ids.insert(planned.id);
  const std::vector<std::string> released =
      split(readTextFile(sourceFolder() / "golden/released-ids.txt.gz"), '\n');
  EXPECT_FALSE(released.empty());
  for (const std::string& id : released) ASSERT_TRUE(ids.contains(id)) << id << " is gone";
}

struct Row {
  size_t cases = 0;
  size_t omittable = 0;
};

std::string cell(std::string text) {
  std::ranges::replace(text, '|', '/');
  return text;
}

/// For each probe, the devices whose driver its cases reached, and how many did.
std::map<std::string, std::vector<std::string>> whereProbesRan() {
  std::map<std::string, std::vector<std::string>> places;
  for (const Report& report : recordedReports()) {
    std::map<std::string, std::pair<size_t, size_t>> checkedAndStopped;
    for (const CaseResult& result : report.cases) {
      if (!result.outcome || result.stage < Stage::kLoad) continue;
      auto& [checked, stopped] = checkedAndStopped[result.fullProbeName()];
      ++(result.stage == Stage::kCompare ? checked : stopped);
    }
    const std::string device = split(report.environment.at("device").text("name"), ' ').at(1);
    for (const auto& [probe, counts] : checkedAndStopped) {
      places[probe].push_back(
          fmt::format("{}: {}{}", device, counts.first,
                      counts.second > 0 ? fmt::format(" + {}", counts.second) : ""));
    }
  }
  return places;
}

std::string probeTable() {
  std::vector<std::pair<const Probe*, Row>> rows;
  const Catalog catalog({});
  std::vector<PlannedCase> cases = catalog.plan();
  // What runs first is listed with its suite.
  std::ranges::stable_sort(cases, {},
                           [](const PlannedCase& planned) { return planned.probe->suite.place; });
  for (const PlannedCase& planned : cases) {
    if (planned.probe->has(Trait::kCompilesBuilds)) continue;
    if (rows.empty() || rows.back().first != planned.probe) rows.emplace_back(planned.probe, Row());
    ++rows.back().second.cases;
    rows.back().second.omittable += planned.probe->spec().omittable(planned.point->params) ? 1 : 0;
  }
  std::string text =
      "# Probes\n\n"
      "This lists the cases of one probe:\n\n"
      "```sh\ngb10-cts list --filter 'launch/Baseline.*'\n```\n\n"
      "\"Has run on\" comes from the reports in `reports/recorded/`. It counts the cases whose "
      "output\n"
      "was checked, and after a `+` those that ended sooner, as a refusal does. No probe has run "
      "on a\n"
      "GB10. The last column says whether `--sabotage` also runs the kernel without its "
      "instruction.\n"
      "This page is [generated](writing-a-probe.md).\n";
  auto places = whereProbesRan();
  std::string suite;
  for (const auto& [probe, row] : rows) {
    if (std::exchange(suite, probe->suite.name) != probe->suite.name) {
      text += fmt::format(
          "\n## {}\n\n| Probe | Shows | Cases | Has run on | Without the instruction "
          "|\n|---|---|---|---|---|\n",
          suite);
    }
    const ProbeSpec& spec = probe->spec();
    const std::string ran = join(places[probe->fullName()], "; ");
    const std::string omitted =
        row.omittable == row.cases
            ? "Yes"
            : fmt::format("{}. {}", row.omittable > 0 ? "Some" : "No", spec.whyNotOmittable);
    text += fmt::format("| [{}]({}) | {} | {} | {} | {} |\n", probe->name, spec.source.link,
                        cell(spec.about), row.cases,
                        !spec.needsGpu ? "Needs no GPU"
                        : ran.empty()  ? "**Nothing**"
                                       : ran,
                        spec.needsGpu ? cell(omitted) : "");
  }
  return text;
}

TEST(Released, TheProbeTableIsCurrent) {
  const std::string table = probeTable();
  writeFileAtomically(buildFolder() / "probes.md", table);
  EXPECT_TRUE(table == readFile(sourceFolder() / "docs/probes.md"))
      << "Copy probes.md from the build folder to docs/.";
}

}  // namespace
}  // namespace gb10
