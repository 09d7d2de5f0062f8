#include "reports/errata_reach.h"

#include "support/json_reader.h"

namespace gb10 {
namespace {

bool isNotKnown(const JsonReader& json) {
  if (json.isText() && json.text() != "not known")
    json.fail(R"(give what was seen, or "not known")");
  return json.isText();
}

std::optional<Encounter> readEncounter(const JsonReader& json) {
  if (isNotKnown(json)) return std::nullopt;
  // tests/compiler/triton_reach.py reads the input's type.
  json.allowOnly({"code", "input_type", "goes_wrong", "tools", "targets", "ran", "machine_code"});
  Encounter encounter{json.at("code").text(),  json.at("goes_wrong").text(),
                      json.at("tools").text(), json.at("targets").texts(),
                      json.textOr("ran"),      json.at("machine_code").text()};
  if (encounter.targets.empty()) json.at("targets").fail("name a target for which it is wrong");
  return encounter;
}

std::vector<WayRound> readWaysRound(const JsonReader& names, const JsonReader& root) {
  std::vector<WayRound> ways;
  if (isNotKnown(names)) return ways;
  for (const std::string& name : names.texts()) {
    const JsonReader way = root.at("ways_round").at(name);
    way.allowOnly({"advice", "evidence"});
    ways.push_back({way.at("advice").text(), way.at("evidence").text()});
  }
  return ways;
}

}  // namespace

std::map<std::string, Reach> readReaches(const Path& errata) {
  const JsonReader root = JsonReader::open(errata);
  std::map<std::string, Reach> reaches;
  for (const auto& [id, json] : root.at("errata").members()) {
    if (!json.find("cuda") && !json.find("triton") && !json.find("ways_round")) continue;
    reaches[id] = {json.at("effect").text(), readEncounter(json.at("cuda")),
                   readEncounter(json.at("triton")), readWaysRound(json.at("ways_round"), root)};
  }
  return reaches;
}

const Reach& reachOf(const std::string& erratum) {
  static const auto reaches = readReaches(dataFolder() / "golden" / "errata.json");
  static const Reach kUnknown;
  const auto found = reaches.find(erratum);
  return found == reaches.end() ? kUnknown : found->second;
}

}  // namespace gb10
