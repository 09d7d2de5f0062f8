// The same work on every lane of every SM. suites/common/units/ has the work and the vote, which
// the soak uses too.

#include <algorithm>

#include "fixtures/probe/probe.h"
#include "suites/common/units/unit_check.h"

namespace gb10 {
namespace {

constexpr uint64_t kThoroughRounds = 256;

const units::Group& groupOf(const Params& params) {
  return *std::ranges::find(units::allGroups(), params.text("work"), &units::Group::name);
}

Matrix everyGroup() {
  std::vector<Value> names;
  for (const units::Group& group : units::allGroups()) names.emplace_back(group.name);
  return Matrix().axis("work", names);
}

bool hasModel(const Params& params) {
  return std::ranges::any_of(groupOf(params).exercises, [](const units::Exercise& exercise) {
    return exercise.correct != nullptr;
  });
}

void checkEveryLane(Case& test) {
  const units::Group& group = groupOf(test.params());
  units::UnitCheck check(test, {&group});
  do {
    check.draw(group);
    check.launch();
  } while (check.judge() && test.settings().thorough && check.rounds() < kThoroughRounds);
  check.describeProgram();
}

}  // namespace

GB10_SUITE(units, {.title = "Every lane of every SM", .place = 160})

GB10_PROBE(
    units, EveryLane,
    {.about = "Every lane of every quarter of every SM gives the same bits for the same operands, "
              "and those are the CPU's where it has an exact model.",
     .source = isaSection("instruction-set"),
     .matrix = everyGroup(),
     .build = [](const Params& params) { return groupOf(params).build; },
     .omittable = hasModel,
     .whyNotOmittable = "Without an exact model, what all units leave out alike is not seen.",
     .traits = {Trait::kChecksUnits},
     .run = checkEveryLane})

}  // namespace gb10
