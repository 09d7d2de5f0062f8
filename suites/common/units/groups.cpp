#include "suites/common/units/groups.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "fixtures/probe/matrix.h"
#include "support/lists.h"

namespace gb10::units {
namespace {

auto shapeOf(const Exercise& exercise) {
  return std::tuple(exercise.threads, exercise.stride(), wordsOf(exercise.results));
}

/// Gives the line of KERNELS for exercises of one shape, and tells each where it stands in it.
std::string kernelOf(const std::string& group, std::span<Exercise> exercises) {
  const auto [threads, stride, results] = shapeOf(exercises.front());
  const std::string name = fmt::format("k_units{}_{}_to_{}", idPart(group), stride, results);
  std::string cases;
  for (unsigned which = 0; Exercise & exercise : exercises) {
    exercise.kernel = name;
    exercise.which = which++;
    cases +=
        fmt::format(" \\\n    {}: {} break;",
                    which == exercises.size() ? "default" : fmt::format("case {}", exercise.which),
                    exercise.statement);
  }
  return fmt::format(" \\\n  EXERCISES({}, {}, {}, {}, switch (at.which) {{{} }})", name, threads,
                     stride, results, cases);
}

void complete(Group& group) {
  std::ranges::stable_sort(group.exercises, {}, shapeOf);
  Build& build = group.build = {.file = "units/units.cu", .name = "Units" + idPart(group.name)};
  for (const Exercise& exercise : group.exercises) {
    build.prelude += exercise.declaration;
    for (const std::string& need : exercise.needs) addIfNew(build.needs, need);
    build.opcodes.insert(build.opcodes.end(), exercise.opcodes.begin(), exercise.opcodes.end());
  }
  build.prelude += "#define KERNELS";
  for (auto first = group.exercises.begin(); first != group.exercises.end();) {
    const auto last = std::ranges::upper_bound(group.exercises, shapeOf(*first), {}, shapeOf);
    build.prelude += kernelOf(group.name, {first, last});
    first = last;
  }
  build.prelude += '\n';
}

std::vector<Group> listGroups() {
  Exercises all;
  // Those that take longest to compile come first, so that no core is left to finish alone.
  for (const auto add : {addStorageExercises, addMmaExercises, addRowExercises, addNumberExercises,
                         addWarpExercises})
    add(all);
  std::vector<Group> groups;
  for (Exercise& exercise : all) {
    const auto known = std::ranges::find(groups, exercise.group, &Group::name);
    Group& group = known != groups.end() ? *known : groups.emplace_back(Group{exercise.group});
    group.exercises.push_back(std::move(exercise));
  }
  for (Group& group : groups) complete(group);
  return groups;
}

}  // namespace

const std::vector<Group>& allGroups() {
  static const std::vector<Group> groups = listGroups();
  return groups;
}

}  // namespace gb10::units
