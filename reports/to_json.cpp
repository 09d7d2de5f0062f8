#include "reports/to_json.h"

#include <cmath>
#include <span>

#include "reports/health/telemetry.h"

namespace gb10 {
namespace {

Json toJson(const Value& value) {
  // JSON has no infinity and no NaN.
  if (const auto* const number = value.as<double>(); number != nullptr && !std::isfinite(*number)) {
    return value.text();
  }
  return std::visit(
      [](const auto& held) -> Json {
        if constexpr (requires { held.z; }) {
          return {held.x, held.y, held.z};
        } else {
          return held;
        }
      },
      value.variant());
}

template <class Enum>
Json nameOrNull(std::optional<Enum> value) {
  return value ? Json(nameOf(*value)) : Json();
}

template <class T>
void setUnlessEmpty(Json& object, const char* key, const T& value) {
  if (!value.empty()) object[key] = value;
}

/// With null for each of `names` that is absent.
Json withNulls(const Fields& fields, std::span<const std::string_view> names) {
  Json object = toJson(fields);
  for (const std::string_view name : names) object.emplace(name, nullptr);
  return object;
}

/// A CaseResult or an Attempt.
void addEnding(Json& object, const auto& ending) {
  object["stage"] = nameOrNull(ending.stage);
  object["outcome"] = nameOrNull(ending.outcome);
  object["cuda_error"] = ending.cudaError.empty() ? Json() : Json(ending.cudaError);
  object["verdict"] = nameOf(ending.verdict);
  if (ending.cause) object["cause"] = nameOf(*ending.cause);
  setUnlessEmpty(object, "reason", ending.reason);
  setUnlessEmpty(object, "advice", ending.advice);
  if (ending.agrees) object["agrees"] = *ending.agrees;
}

}  // namespace

Json toJson(const Fields& fields) {
  Json object = Json::object();
  // By name, so that the text does not depend on who set a field first.
  std::map<std::string_view, const Value*> sorted;
  for (const auto& [name, value] : fields) sorted.emplace(name, &value);
  for (const auto& [name, value] : sorted) object[name] = toJson(*value);
  return object;
}

Json toJson(const Environment& environment) {
  Json object = {{"device", nullptr}, {"driver", nullptr}};
  for (const auto& [section, fields] : environment) object[section] = toJson(fields);
  return object;
}

Json toJson(const Expectation& expectation) {
  Json object;
  setUnlessEmpty(object, "key", expectation.key);
  object["outcome"] = nameOf(expectation.outcome);
  object["stage"] = nameOf(expectation.stage);
  setUnlessEmpty(object, "cuda_error", expectation.cudaError);
  object["basis"] = nameOf(expectation.basis);
  object["source"] = expectation.source;
  object["in_scope"] = expectation.inScope;
  if (expectation.illegal) object["illegal"] = true;
  return object;
}

Json toJson(const ImageInfo& image) {
  Json object = {{"sha256", image.sha256}, {"target", image.target}, {"size", image.size}};
  setUnlessEmpty(object, "source", image.source);
  setUnlessEmpty(object, "source_sha256", image.sourceSha256);
  setUnlessEmpty(object, "options", image.options);
  setUnlessEmpty(object, "syscall_imports", image.syscallImports);
  setUnlessEmpty(object, "patched_from", image.patchedFrom);
  for (const ImageInfo::Change& change : image.changes) {
    object["changes"].push_back({{"offset", change.offset},
                                 {"before", change.before},
                                 {"after", change.after},
                                 {"what", change.what}});
  }
  return object;
}

Json toJson(const Miscompilation& find) {
  return {{"family", find.family},
          {"erratum", find.erratum.empty() ? Json() : Json(find.erratum)},
          {"route", find.route},
          {"suspect", nameOf(find.suspect)},
          {"count", find.count},
          {"listing", find.listing},
          {"expected", find.expected},
          {"got", find.got},
          {"outcome", nameOf(find.outcome)},
          {"stage", nameOf(find.stage)},
          {"program", find.program}};
}

Json toJson(const UnitSurvey& survey) {
  Json faulty = Json::array();
  for (const UnitFault& fault : survey.faulty) {
    Json& object =
        faulty.emplace_back(Json{{"sm", fault.sm},
                                 {"quarter", fault.quarter ? Json(*fault.quarter) : Json()},
                                 {"lanes", fault.lanes},
                                 {"instructions", fault.instructions},
                                 {"wrong_runs", fault.wrongRuns},
                                 {"runs", fault.runs},
                                 {"example", nullptr}});
    if (const auto& example = fault.example) {
      object["example"] = {{"instruction", example->instruction},
                           {"lane", example->lane},
                           {"operands", example->operands},
                           {"expected", example->expected},
                           {"got", example->got},
                           {"wrong_sets", example->wrongSets},
                           {"sets", example->sets}};
    }
    setUnlessEmpty(object, "cases", fault.cases);
  }
  return {{"sms", survey.sms},
          {"instructions", survey.instructions},
          {"sets", survey.sets},
          {"unexplained", survey.unexplained},
          {"faulty", std::move(faulty)}};
}

Json toJson(const BootLog& log) {
  Json json = {{"ending", nameOf(log.ending)},
               {"unread", log.whyUnread.empty() ? Json() : Json(log.whyUnread)},
               {"events", Json::array()}};
  for (const BootLog::Event& event : log.events) {
    json["events"].push_back({{"id", event.id},
                              {"count", event.count},
                              {"line", event.line},
                              {"cause", event.cause},
                              {"next", event.nextStep},
                              {"grave", event.isGrave}});
  }
  return json;
}

Json momentToJson(const Fields& moment) { return withNulls(moment, telemetry::kOfMoment); }

Json toJson(const Health& health) {
  return {{"state", nameOf(health.state)},
          {"figures", health.figures},
          {"noise", health.noise},
          {"notes", health.notes},
          {"advice", health.advice},
          {"telemetry", withNulls(health.telemetry, telemetry::kOfRun)}};
}

Json toJson(const ProbeInfo& probe) {
  Json object = {{"about", probe.about},
                 {"source", probe.source},
                 {"needs_gpu", probe.needsGpu},
                 {"suite_title", probe.suiteTitle}};
  for (const Trait trait : probe.traits) object["traits"].push_back(nameOf(trait));
  setUnlessEmpty(object, "instructions", probe.instructions);
  setUnlessEmpty(object, "opcode", probe.opcode);
  return object;
}

Json toJson(const RunSettings& settings) {
  Json object = {{"suites", settings.suites},
                 {"filter", settings.filter},
                 {"ctest_selection", settings.ctestSelection},
                 {"shard_index", settings.shardIndex},
                 {"shard_count", settings.shardCount},
                 {"device", settings.device},
                 {"seed", settings.seed},
                 {"timeout_seconds", settings.timeoutSeconds},
                 {"repeat", settings.repeat},
                 {"shuffle", settings.shuffle},
                 {"offline", settings.offline},
                 {"target", settings.target},
                 {"exploratory", settings.exploratory},
                 {"sabotage", settings.sabotage}};
  if (settings.programs > 0) object["programs"] = settings.programs;
  if (settings.soakSeconds > 0) object["soak_seconds"] = settings.soakSeconds;
  if (settings.thorough) object["thorough"] = true;
  if (settings.strict) object["strict"] = true;
  setUnlessEmpty(object, "ptxas", settings.ptxas);
  setUnlessEmpty(object, "ssm_library", settings.ssmLibrary);
  setUnlessEmpty(object, "ssm_symbol", settings.ssmSymbol);
  if (settings.probes.size() == 1) object["probe_file"] = settings.probes.front();
  if (settings.probes.size() > 1) object["probe_files"] = settings.probes;
  if (settings.withSuites) object["with_suites"] = true;
  setUnlessEmpty(object, "known_issues", settings.knownIssues);
  setUnlessEmpty(object, "label", settings.label);
  return object;
}

Json toJson(const CaseResult& result) {
  Json object = Json::object();
  // Growing an ordered object copies its members.
  object.get_ref<Json::object_t&>().reserve(20);
  object["id"] = result.id;
  object["suite"] = result.suite;
  object["probe"] = result.probe;
  setUnlessEmpty(object, "feature", result.feature);
  object["params"] = toJson(result.params);
  if (result.isUsers) object["from_probe_file"] = true;
  addEnding(object, result);
  setUnlessEmpty(object, "gist", result.gist);
  if (result.cudaErrorCode != 0) object["cuda_error_code"] = result.cudaErrorCode;
  setUnlessEmpty(object, "erratum", result.erratum);
  if (result.blame || (result.isUsers && result.verdict == Verdict::kFail)) {
    const Blame blame = result.blame.value_or(Blame());
    object["suspect"] = blame.suspect ? Json(nameOf(*blame.suspect)) : Json();
    setUnlessEmpty(object, "suspect_evidence", blame.evidence);
    setUnlessEmpty(object, "resembles_erratum", blame.resembles);
  }
  object["duration_ms"] = std::round(result.durationMs * 1000) / 1000;
  if (result.patched) object["patched"] = true;
  setUnlessEmpty(object, "images", result.images);
  setUnlessEmpty(object, "launch", result.launch);
  if (!result.records.empty()) object["records"] = toJson(result.records);
  if (!result.measurements.empty()) object["measurements"] = toJson(result.measurements);
  for (const Miscompilation& find : result.miscompilations)
    object["miscompilations"].push_back(toJson(find));
  if (result.units) object["units"] = toJson(*result.units);
  setUnlessEmpty(object, "samples", result.samples);
  for (const Fields& moment : result.timeline) object["timeline"].push_back(momentToJson(moment));
  if (result.health) object["health"] = nameOf(*result.health);
  setUnlessEmpty(object, "health_notes", result.healthNotes);
  for (const Attempt& attempt : result.attempts) {
    addEnding(object["attempts"].emplace_back(), attempt);
  }
  return object;
}

std::string jsonDocument(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

std::string jsonLine(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gb10
