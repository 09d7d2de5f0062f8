#include "suites/compiler/generator/known_faults.h"

#include "fixtures/verdict/errata.h"
#include "suites/compiler/generator/listing.h"
#include "suites/compiler/generator/shrink.h"
#include "support/error.h"
#include "support/json_reader.h"
#include "support/text.h"

namespace gb10::compiler {
namespace {

KnownFault readFault(const std::string& id, const JsonReader& json) {
  KnownFault fault{id, json.textOr("route", "ptxas")};
  fault.isSteppedAround = json.booleanOr("step_around", false);
  const std::vector<std::string> lines = split(json.at("example").text(), ';');
  fault.triggers = readTriggers(json);
  try {
    fault.example = readListing(lines);
  } catch (const InputError& error) {
    json.fail(error.what());
  }
  return fault;
}

}  // namespace

std::optional<int> KnownFault::blame(const Program& shrunk, unsigned thread) const {
  if (example.registerCap > 0 && shrunk.registerCap == 0) return std::nullopt;
  if (example.isOnUniformPath && !shrunk.isOnUniformPath) return std::nullopt;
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
      if (matches(fault.triggers.at(0).at(0), program, statement, std::nullopt))
        ids.insert(statement.id);
    });
  }
  return withoutInstructions(std::move(program), ids);
}

const std::vector<KnownFault>& knownFaults() {
  static const std::vector<KnownFault> faults = [] {
    std::vector<KnownFault> all;
    for (const Erratum& erratum : Errata::shipped().all()) {
      if (erratum.miscompilation) all.push_back(readFault(erratum.id, *erratum.miscompilation));
    }
    return all;
  }();
  return faults;
}

}  // namespace gb10::compiler
