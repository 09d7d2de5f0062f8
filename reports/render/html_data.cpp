#include "reports/render/html_data.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include <fmt/core.h>

#include "reports/capabilities.h"
#include "reports/compiler_findings.h"
#include "reports/render/case_text.h"
#include "reports/render/charts.h"
#include "reports/render/commands.h"
#include "reports/render/compiler_text.h"
#include "reports/to_json.h"
#include "support/files.h"
#include "support/json_reader.h"
#include "support/terminal.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// Driver calls and expectations repeat in thousands of cases, so each text stands once.
class TextTable {
 public:
  size_t indexOf(std::string_view text) {
    const auto [entry, isNew] = indexes_.try_emplace(std::string(text), texts.size());
    if (isNew) texts.push_back(entry->first);
    return entry->second;
  }

  Json texts = Json::array();

 private:
  std::unordered_map<std::string, size_t> indexes_;
};

using Spellings = std::map<std::string, std::string>;

/// A report has only the short name of an instruction that ptxas was given, and readers search for
/// the PTX.
Spellings readSpellings() {
  Spellings spellings;
  std::error_code error;
  for (const auto& entry :
       std::filesystem::directory_iterator(dataFolder() / "golden" / "instructions", error)) {
    if (entry.path().extension() != ".json") continue;
    for (const JsonReader& group : JsonReader::open(entry.path()).at("groups").items()) {
      for (const auto& [name, statements] : group.at("forms").members())
        spellings[name] = statements.text();
    }
  }
  return spellings;
}

/// The instruction that a case is about, as far as the report spells it, or nothing.
std::string instructionOf(const ProbeInfo& probe, const CaseResult& result) {
  for (const Value* const ptx : {result.records.find("ptx"), result.params.find("ptx")}) {
    if (ptx != nullptr) return ptx->text();
  }
  for (const char* const axis : {"form", "op", "cvt", "row"}) {
    if (const Value* const form = result.params.find(axis))
      return probe.opcode.empty() ? form->text() : probe.opcode + '.' + form->text();
  }
  return {};
}

/// The pieces of the command around the id, which thousands of cases share.
Json replayJson(const Report& report, const CaseResult& result, TextTable& table) {
  const std::string command = separateReplayCommand(report, result);
  const size_t start = command.find(result.id);
  if (start == std::string::npos) return Json::array({table.indexOf(command)});
  return {table.indexOf(command.substr(0, start)),
          table.indexOf(command.substr(start + result.id.size()))};
}

/// In the order in which page/model.js reads it.
Json caseJson(const Report& report, const CaseResult& result, const Spellings& spellings,
              TextTable& table) {
  const ProbeInfo& probe = report.probeOf(result);
  auto evidence = evidenceOf(report, result);
  std::string instruction = instructionOf(probe, result);
  const Value* const form =
      probe.has(Trait::kInstructionChart) ? result.params.find("feature") : nullptr;
  if (form != nullptr && spellings.contains(form->text()))
    evidence.emplace_back("ptx", instruction = spellings.at(form->text()));
  const std::string ending =
      result.outcome ? fmt::format("{} {} {}", nameOf(*result.outcome),
                                   result.stage ? nameOf(*result.stage) : "", result.cudaError)
                     : "";
  // As in capabilitiesOf(), an illegal request counts for no capability.
  const bool isIllegal = result.expectation && result.expectation->illegal;
  Json row = Json::array({static_cast<int>(shadeOf(report, result))});
  for (const std::string& text :
       {result.id, result.fullProbeName(), result.feature, std::string(nameOf(result.verdict)),
        isIllegal ? "" : result.feature, result.reason,
        result.gist.empty() ? withAdvice(result.reason, result.advice) : result.gist, ending,
        result.erratum, lowerCase(instruction.substr(0, instruction.find_first_of(" \t\n;")))}) {
    row.push_back(table.indexOf(text));
  }
  row.push_back(replayJson(report, result, table));
  row.push_back(Json::array());
  for (const auto& [name, value] : result.params)
    row.back().push_back(table.indexOf(name + '=' + value.text()));
  row.push_back(Json::array());
  for (const auto& [label, value] : evidence) {
    row.back().push_back(table.indexOf(label));
    row.back().push_back(table.indexOf(value));
  }
  return row;
}

Json chartJson(const Chart& chart) {
  Json grids = Json::array();
  for (const Grid& grid : chart.grids) {
    Json cells = Json::array();
    for (const auto& [place, cell] : grid.cells)
      cells.push_back({place.first, place.second, static_cast<int>(cell.shade), cell.cases});
    grids.push_back({{"title", grid.title},
                     {"axes", Json::array({grid.axes.rows, grid.axes.columns})},
                     {"rows", grid.rows},
                     {"columns", grid.columns},
                     {"notes", grid.notes},
                     {"cells", std::move(cells)}});
  }
  return {{"name", chart.name},
          {"title", chart.title},
          {"about", chart.about},
          {"grids", std::move(grids)}};
}

/// Each with its purpose. A page travels without its report, so the text for a bug is made from the
/// replay's.
Json commandsJson(const Summary& summary) {
  Json commands = Json::array();
  const auto add = [&](std::string_view purpose, const std::string& command) {
    commands.push_back(Json::array({purpose, command}));
  };
  if (!summary.resumeCommand.empty()) add("To go on", summary.resumeCommand);
  if (!summary.replayCommand.empty()) {
    add("To run the first failed case again", summary.replayCommand);
    add(summary.useOfText + ", after that", renderReplayCommand());
  } else if (!summary.useOfText.empty() && !summary.path.empty()) {
    add(summary.useOfText, renderIssueCommand(summary.path));
  }
  return commands;
}

Json findsJson(const Report& report) {
  Json finds = Json::array();
  const CompilerFindings found = compilerFindingsOf(report).value_or(CompilerFindings());
  for (const Miscompilation& find : found.miscompilations) {
    const auto hasIt = [&](const CaseResult& result) {
      return std::ranges::any_of(result.miscompilations, [&](const Miscompilation& own) {
        return own.family == find.family && own.listing == find.listing &&
               own.outcome == find.outcome;
      });
    };
    finds.push_back(
        {{"family", find.family},
         {"erratum", find.erratum},
         {"count", find.count},
         {"route", find.route},
         {"ending", describeEnding(find)},
         {"output", describeOutput(find)},
         {"suspect", describeSuspect(find)},
         {"listing", find.listing},
         {"program", find.program},
         {"caseIndex", std::ranges::find_if(report.cases, hasIt) - report.cases.begin()}});
  }
  return finds;
}

Json compilerErrataJson(const Report& report) {
  Json errata = Json::array();
  for (const std::string& id : compilerErrataOf(report)) {
    const Reach& reach = reachOf(id);
    Json answers = Json::array();
    for (const auto& [topic, text, code] : describeReach(reach))
      answers.push_back({{"topic", topic}, {"text", text}, {"code", code}});
    errata.push_back({{"id", id},
                      {"effect", reach.effect},
                      {"isMet", reach.cuda || reach.triton},
                      {"answers", std::move(answers)}});
  }
  return errata;
}

Json summaryJson(const Summary& summary) {
  Json json = {{"nextStep", summary.nextStep},
               {"commands", commandsJson(summary)},
               {"whyIncomplete", summary.whyIncomplete}};
  for (const auto& [topic, section, tone, headline, lines] : summary.findings) {
    json["findings"].push_back({{"topic", topic},
                                {"section", section},
                                {"tone", styleOf(tone)},
                                {"headline", headline},
                                {"lines", lines}});
  }
  return json;
}

void dropControls(Json& json) {
  if (json.is_string()) json = withoutControls(json.get_ref<std::string&>());
  if (!json.is_structured()) return;
  for (Json& part : json) dropControls(part);
}

}  // namespace

std::string_view styleOf(Tone tone) {
  return std::array{"plain", "good", "warn", "bad"}.at(static_cast<size_t>(tone));
}

std::string pageData(const Report& report, const Summary& summary) {
  Json data = {{"summary", summaryJson(summary)},
               {"sabotage", report.settings.sabotage},
               {"renderReplay", renderReplayCommand()},
               {"finds", findsJson(report)},
               {"compilerErrata", compilerErrataJson(report)},
               {"caveats", caveatsOf(report)}};
  for (const char* const list : {"environment", "capabilities", "charts", "probes", "cases"})
    data[list] = Json::array();
  for (const auto& [section, fields] : report.environment) {
    Json facts = Json::array();
    for (const auto& [name, value] : fields) facts.push_back(Json::array({name, value.text()}));
    data["environment"].push_back(Json::array({section, std::move(facts)}));
  }
  for (const Capability& row : capabilitiesOf(report)) {
    data["capabilities"].push_back({{"feature", row.feature},
                                    {"status", nameOf(row.status)},
                                    {"stage", row.stage ? nameOf(*row.stage) : ""},
                                    {"count", row.cases}});
  }
  for (const Chart& chart : chartsOf(report)) data["charts"].push_back(chartJson(chart));
  for (const auto& [name, probe] : report.probes)
    data["probes"].push_back(Json::array({name, toJson(probe)}));
  const Spellings spellings = readSpellings();
  TextTable table;
  Json& cases = data["cases"];
  for (const CaseResult& result : report.cases)
    cases.push_back(caseJson(report, result, spellings, table));
  data["texts"] = std::move(table.texts);
  dropControls(data);
  return replaced(jsonLine(data), "<", "\\u003c");
}

}  // namespace gb10
