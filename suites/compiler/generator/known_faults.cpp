#include "suites/compiler/generator/known_faults.h"

#include "suites/compiler/generator/listing.h"
#include "suites/compiler/generator/shrink.h"
#include "support/error.h"
#include "support/json_reader.h"
#include "support/text.h"

namespace gb10::compiler {

std::optional<int> KnownFault::blame(const Program& shrunk, unsigned thread) const {
  if (example.registerCap > 0 && shrunk.registerCap == 0) return std::nullopt;
  for (const Trigger& trigger : triggers) {
    if (const std::optional<int> statement = findTrigger(trigger, shrunk, thread)) return statement;
  }
  return std::nullopt;
}

Program steppingAround(const std::vector<KnownFault>& faults, Program program) {
  std::set<int> ids;
  for (const KnownFault& fault : faults) {
    if (!fault.isSteppedAround) continue;
    forEachStatement(program.statements, [&](const Statement& statement) {
      if (fault.triggers.at(0).at(0).matches(program, statement, std::nullopt))
        ids.insert(statement.id);
    });
  }
  return withoutInstructions(std::move(program), ids);
}

std::vector<KnownFault> readKnownFaults(const Path& file) {
  const JsonReader root = JsonReader::open(file);
  root.allowOnly({"format_version", "families"});
  root.at("format_version").integer(1, 1);
  std::vector<KnownFault> faults;
  for (const auto& [id, json] : root.at("families").members()) {
    json.allowOnly({"route", "example", "triggers", "step_around"});
    KnownFault fault{id, json.textOr("route", "ptxas")};
    fault.isSteppedAround = json.booleanOr("step_around", false);
    const std::vector<std::string> lines = split(json.at("example").text(), ';');
    std::vector<std::vector<std::string>> triggers;
    for (const JsonReader& patterns : json.at("triggers").items()) {
      if (triggers.emplace_back(patterns.texts()).empty())
        patterns.fail("it would take any program");
    }
    try {
      fault.example = readListing(lines);
      for (const auto& patterns : triggers)
        fault.triggers.emplace_back(patterns.begin(), patterns.end());
    } catch (const InputError& error) {
      json.fail(error.what());
    }
    faults.push_back(std::move(fault));
  }
  return faults;
}

const std::vector<KnownFault>& knownFaults() {
  static const std::vector<KnownFault> faults =
      readKnownFaults(dataFolder() / "golden" / "miscompilations.json");
  return faults;
}

}  // namespace gb10::compiler
