// The kernels of the suite `units` on the CPU. A set's results are what the suite's own model says,
// or else anything, so this tries the vote and the reports, and no model.

#include <algorithm>
#include <map>

#include "kernels/fold.h"
#include "suites/common/units/groups.h"
#include "support/text.h"
#include "tests/stand_in/stand_in.h"

namespace gb10::units {
namespace {

using stand_in::scripted;
using stand_in::scriptedNumber;

const Exercise* findExercise(const std::string& kernel, unsigned which) {
  for (const Group& group : allGroups()) {
    for (const Exercise& exercise : group.exercises) {
      if (exercise.kernel == kernel && exercise.which == which) return &exercise;
    }
  }
  return nullptr;
}

/// The results of each step of a lane.
std::vector<uint32_t> stepsOf(const Records& results, unsigned lane) {
  std::vector<uint32_t> steps = results.words;
  std::ranges::rotate(
      steps, steps.begin() + std::ssize(steps) / static_cast<ptrdiff_t>(results.sets()) * lane);
  return steps;
}

uint32_t digestOf(const std::vector<uint32_t>& steps) {
  uint32_t digest = 0;
  for (const uint32_t word : steps) digest = fold(digest, word);
  return digest;
}

/// Wrong in the lowest bit of set 7.
Records spoilt(Records results) {
  results.wordsOfSet(7).front() ^= 1;
  return results;
}

void runTask(const Job& job, const Task& task, const Exercise& exercise, unsigned blocks) {
  Records operands = exercise.blankOperands();
  std::copy_n(job.tables + task.table, operands.words.size(), operands.words.begin());
  Records right = exercise.blankResults();
  if (exercise.correct) exercise.correct(operands, right);

  static std::map<const Exercise*, unsigned> runs;
  const bool isHit = matchesFilter(scripted("bad_in"), exercise.name) &&
                     runs[&exercise]++ % static_cast<unsigned>(scriptedNumber("bad_every", 1)) == 0;
  const std::vector<std::string> unit = split(scripted("bad_lane"), '.');
  if (isHit && unit.empty()) right = spoilt(right);
  Answer sound{};
  for (unsigned lane = 0; lane < kLanes; ++lane)
    sound.digests[lane] = digestOf(stepsOf(right, lane));

  const unsigned warps = exercise.threads / kLanes;
  const double absentSm = scriptedNumber("absent_sm", -1);
  for (unsigned warp = 0; warp < blocks * warps; ++warp) {
    const unsigned block = (warp / warps + blocks - job.turn % blocks) % blocks;
    // Neither number is the plain one, since a GPU's need not be.
    const Place place{blocks - 1 - block == absentSm ? 0 : blocks - 1 - block, (warp + 1) % 4, 0};
    Answer& answer = job.answers[task.answers + warp] = sound;
    std::ranges::fill(answer.places, place);
    const bool isBad = isHit && !unit.empty() && std::stoul(unit.at(0)) == place.sm &&
                       matchesFilter(unit.at(1), std::to_string(place.quarter));
    const unsigned badLane = isBad ? std::stoul(unit.at(2)) : kLanes;
    if (isBad) answer.digests[badLane] = digestOf(stepsOf(spoilt(right), badLane));

    uint32_t* const results = job.results + task.results;
    if (job.tracedLane == kLanes && warp == 0)
      std::ranges::copy(badLane == 7 ? spoilt(right).words : right.words, results);
    for (size_t slot = 0; slot < 2 && job.tracedLane < kLanes; ++slot) {
      if (job.tracedSms[slot] != place.sm) continue;
      std::ranges::copy(stepsOf(job.tracedLane == badLane ? spoilt(right) : right, job.tracedLane),
                        results + (slot * warps + warp % warps) * right.words.size());
    }
  }
}

}  // namespace
}  // namespace gb10::units

void gb10::stand_in::runUnitsKernel(const std::string& name, const CUlaunchConfig& config,
                                    void** parameters) {
  if (!name.starts_with("k_units") || scripted("clock").empty()) return;
  const auto& job = *static_cast<units::Job*>(parameters[0]);
  for (const units::Task& task : std::span(job.tasks, job.taskCount))
    units::runTask(job, task, *units::findExercise(name, task.which), config.gridDimX);
}
