#include "reports/from_json.h"

#include <climits>

#include <fmt/core.h>

#include "reports/released.h"

namespace gb10 {
namespace {

Value readValue(const JsonReader& value) {
  if (value.isBoolean()) return value.boolean();
  if (value.isInteger()) return value.integer();
  if (value.isNumber()) return value.number();
  if (!value.isArray()) return value.text();
  const std::vector<JsonReader> sizes = value.items();
  if (sizes.size() != 3) value.fail("an extent has three numbers");
  const auto size = [&](size_t axis) {
    return static_cast<unsigned>(sizes[axis].integer(0, UINT32_MAX));
  };
  return Dim3(size(0), size(1), size(2));
}

template <class Enum>
std::optional<Enum> readOptionalName(const JsonReader& object, std::string_view key) {
  const std::optional<JsonReader> name = object.find(key);
  return name ? std::optional(readName<Enum>(*name)) : std::nullopt;
}

std::vector<JsonReader> itemsOf(const JsonReader& object, std::string_view key) {
  const std::optional<JsonReader> array = object.find(key);
  return array ? array->items() : std::vector<JsonReader>();
}

std::vector<std::string> textsOf(const JsonReader& object, std::string_view key) {
  const std::optional<JsonReader> array = object.find(key);
  return array ? array->texts() : std::vector<std::string>();
}

double readFigure(const JsonReader& figure) {
  if (figure.number() < 0) figure.fail("it is negative");
  return figure.number();
}

std::set<unsigned> readNumbers(const JsonReader& array, int64_t most) {
  std::set<unsigned> numbers;
  for (const JsonReader& number : array.items()) numbers.insert(number.integer(0, most));
  return numbers;
}

UnitSurvey readUnitSurvey(const JsonReader& object) {
  constexpr int64_t kLastLane = 31;
  const auto count = [](const JsonReader& of, std::string_view key) {
    return static_cast<uint64_t>(of.at(key).integer(0));
  };
  UnitSurvey survey{readNumbers(object.at("sms"), UINT32_MAX), count(object, "instructions"),
                    count(object, "sets"), count(object, "unexplained")};
  for (const JsonReader& item : object.at("faulty").items()) {
    UnitFault& fault = survey.faulty.emplace_back(
        UnitFault{.sm = static_cast<unsigned>(item.at("sm").integer(0, UINT32_MAX)),
                  .lanes = readNumbers(item.at("lanes"), kLastLane),
                  .instructions = item.at("instructions").texts(),
                  .wrongRuns = count(item, "wrong_runs"),
                  .runs = count(item, "runs")});
    if (const auto quarter = item.find("quarter"))
      fault.quarter = quarter->integer(0, kQuartersOfSm - 1);
    if (const auto example = item.find("example")) {
      fault.example = {example->at("instruction").text(),
                       static_cast<unsigned>(example->at("lane").integer(0, kLastLane)),
                       example->at("operands").text(),
                       example->at("expected").text(),
                       example->at("got").text(),
                       count(*example, "wrong_sets"),
                       count(*example, "sets")};
    }
  }
  return survey;
}

/// A CaseResult or an Attempt.
void readEnding(const JsonReader& object, auto& ending) {
  ending.stage = readOptionalName<Stage>(object, "stage");
  ending.outcome = readOptionalName<Outcome>(object, "outcome");
  ending.cudaError = object.textOr("cuda_error");
  ending.verdict = readName<Verdict>(object.at("verdict"));
  ending.cause = readOptionalName<Cause>(object, "cause");
  ending.reason = object.textOr("reason");
  ending.advice = textsOf(object, "advice");
  if (const auto agrees = object.find("agrees")) ending.agrees = agrees->boolean();
}

Miscompilation readMiscompilation(const JsonReader& object, std::optional<Outcome> ofCase) {
  Miscompilation find{object.at("family").text(),
                      object.textOr("erratum"),
                      object.at("route").text(),
                      readName<Suspect>(object.at("suspect")),
                      static_cast<uint64_t>(object.at("count").integer(1)),
                      object.at("program").text(),
                      object.at("listing").text(),
                      object.textOr("expected"),
                      object.textOr("got")};
  if (const auto outcome = object.find("outcome")) {
    find.outcome = readName<Outcome>(*outcome);
    find.stage = readName<Stage>(object.at("stage"));
  } else {
    completeReleased(find, ofCase);
  }
  return find;
}

}  // namespace

Fields readFields(const JsonReader& object) {
  constexpr size_t kMostFields = 4096;
  const auto members = object.members();
  if (members.size() > kMostFields) {
    object.fail(fmt::format("it has {} keys, and the limit is {}", members.size(), kMostFields));
  }
  Fields fields;
  for (const auto& [name, value] : members) {
    if (!value.isNull()) fields.set(name, readValue(value));
  }
  return fields;
}

Environment readEnvironment(const JsonReader& object) {
  Environment environment;
  for (const auto& [section, fields] : object.members()) {
    if (!fields.isNull()) environment[section] = readFields(fields);
  }
  return environment;
}

Expectation readExpectation(const JsonReader& object) {
  return {.key = object.textOr("key"),
          .outcome = readOptionalName<Outcome>(object, "outcome").value_or(Outcome::kOk),
          .stage = readOptionalName<Stage>(object, "stage").value_or(Stage::kCompare),
          .cudaError = object.textOr("cuda_error"),
          .basis = readName<Basis>(object.at("basis")),
          .source = object.at("source").text(),
          .inScope = object.booleanOr("in_scope", true),
          .illegal = object.booleanOr("illegal", false)};
}

ImageInfo readImage(const JsonReader& object) {
  ImageInfo image{.sha256 = object.at("sha256").text(),
                  .target = object.at("target").text(),
                  .size = static_cast<uint64_t>(object.at("size").integer(0)),
                  .source = object.textOr("source"),
                  .sourceSha256 = object.textOr("source_sha256"),
                  .options = textsOf(object, "options"),
                  .syscallImports = textsOf(object, "syscall_imports"),
                  .patchedFrom = object.textOr("patched_from")};
  for (const JsonReader& change : itemsOf(object, "changes")) {
    image.changes.push_back({static_cast<uint64_t>(change.at("offset").integer(0)),
                             change.at("before").text(), change.at("after").text(),
                             change.at("what").text()});
  }
  return image;
}

Health readHealth(const JsonReader& object) {
  Health health{.state = readName<HealthState>(object.at("state")),
                .notes = textsOf(object, "notes"),
                .advice = textsOf(object, "advice")};
  if (!object.find("advice")) completeReleased(health);
  for (const auto& [name, figure] : object.at("figures").members()) {
    if (!figure.isNull()) health.figures[name] = readFigure(figure);
  }
  if (const auto shares = object.find("noise")) {
    for (const auto& [name, share] : shares->members()) health.noise[name] = readFigure(share);
  }
  if (const auto fields = object.find("telemetry")) health.telemetry = readFields(*fields);
  return health;
}

BootLog readBootLog(const JsonReader& object) {
  BootLog log{.whyUnread = object.textOr("unread")};
  for (const auto ending : {BootLog::Ending::kRunning, BootLog::Ending::kShutDown,
                            BootLog::Ending::kAsleep, BootLog::Ending::kJustStops}) {
    if (object.at("ending").text() == nameOf(ending)) log.ending = ending;
  }
  for (const JsonReader& event : object.at("events").items()) {
    log.events.push_back({event.at("id").text(),
                          static_cast<uint64_t>(event.at("count").integer(1)),
                          event.at("line").text(), event.at("cause").text(),
                          event.at("next").text(), event.at("grave").boolean()});
  }
  return log;
}

ProbeInfo readProbeInfo(const std::string& name, const JsonReader& object) {
  ProbeInfo probe{object.at("about").text(), object.at("source").text(),
                  object.at("needs_gpu").boolean()};
  for (const JsonReader& part :
       object.find("suite_title") ? std::vector{object} : declarationsOfReleased(name)) {
    for (const JsonReader& trait : itemsOf(part, "traits"))
      probe.traits.insert(readName<Trait>(trait));
    for (const std::string& instruction : textsOf(part, "instructions"))
      probe.instructions.push_back(instruction);
    probe.suiteTitle = part.textOr("suite_title", probe.suiteTitle);
    probe.opcode = part.textOr("opcode", probe.opcode);
  }
  return probe;
}

RunSettings readSettings(const JsonReader& object) {
  const auto number = [&](std::string_view key, int64_t min, int64_t max = INT64_MAX) {
    return static_cast<uint64_t>(object.at(key).integer(min, max));
  };
  // These stand in the replay command of every case.
  const auto name = [&](std::string_view key) {
    std::string text = object.textOr(key);
    if (text.size() > PATH_MAX)
      object.at(key).fail(fmt::format("it is longer than the limit of {} bytes", PATH_MAX));
    return text;
  };
  return {.suites = textsOf(object, "suites"),
          .filter = object.textOr("filter"),
          .ctestSelection = object.textOr("ctest_selection"),
          .shardIndex = number("shard_index", 1, object.at("shard_count").integer(1)),
          .shardCount = number("shard_count", 1),
          .device = number("device", 0),
          .seed = number("seed", 0),
          .timeoutSeconds = object.at("timeout_seconds").number(),
          .repeat = number("repeat", 1),
          .shuffle = object.booleanOr("shuffle", false),
          .programs = object.find("programs") ? number("programs", 0, kMostPrograms) : 0,
          .soakSeconds =
              object.find("soak_seconds") ? number("soak_seconds", 0, kLongestSoakSeconds) : 0,
          .thorough = object.booleanOr("thorough", false),
          .offline = object.booleanOr("offline", false),
          .target = name("target"),
          .exploratory = object.booleanOr("exploratory", false),
          .sabotage = object.booleanOr("sabotage", false),
          .strict = object.booleanOr("strict", false),
          .withSuites = object.booleanOr("with_suites", false),
          .ptxas = name("ptxas"),
          .ssmLibrary = name("ssm_library"),
          .ssmSymbol = name("ssm_symbol"),
          .probes = name("probe_file").empty() ? textsOf(object, "probe_files")
                                               : std::vector{name("probe_file")},
          .knownIssues = object.textOr("known_issues"),
          .label = name("label")};
}

CaseResult readCase(const JsonReader& object) {
  CaseResult result{.id = object.at("id").text(),
                    .suite = object.at("suite").text(),
                    .probe = object.at("probe").text(),
                    .feature = object.textOr("feature"),
                    .params = readFields(object.at("params")),
                    .isUsers = object.booleanOr("from_probe_file", false),
                    .gist = object.textOr("gist"),
                    .durationMs = object.at("duration_ms").number(),
                    .erratum = object.textOr("erratum"),
                    .patched = object.booleanOr("patched", false),
                    .images = textsOf(object, "images"),
                    .launch = object.textOr("launch")};
  readEnding(object, result);
  if (const auto code = object.find("cuda_error_code")) {
    result.cudaErrorCode = static_cast<int>(code->integer(0, INT32_MAX));
  }
  if (const auto evidence = object.find("suspect_evidence")) {
    result.blame = {readOptionalName<Suspect>(object, "suspect"), evidence->text(),
                    object.textOr("resembles_erratum")};
  }
  if (const auto records = object.find("records")) result.records = readFields(*records);
  if (const auto values = object.find("measurements")) result.measurements = readFields(*values);
  for (const JsonReader& find : itemsOf(object, "miscompilations"))
    result.miscompilations.push_back(readMiscompilation(find, result.outcome));
  if (const auto survey = object.find("units")) result.units = readUnitSurvey(*survey);
  if (const auto figures = object.find("samples")) {
    for (const auto& [figure, samples] : figures->members()) {
      for (const JsonReader& sample : samples.items())
        result.samples[figure].push_back(readFigure(sample));
    }
  }
  for (const JsonReader& moment : itemsOf(object, "timeline"))
    result.timeline.push_back(readFields(moment));
  result.health = readOptionalName<HealthState>(object, "health");
  result.healthNotes = textsOf(object, "health_notes");
  for (const JsonReader& attempt : itemsOf(object, "attempts")) {
    readEnding(attempt, result.attempts.emplace_back());
  }
  if (!result.cause) completeReleased(result);
  return result;
}

}  // namespace gb10
