#include "suites/common/units/example.h"

#include <algorithm>

#include <fmt/format.h>

namespace gb10::units {
namespace {

Records recordsOf(const Exercise& exercise, std::span<const uint32_t> words) {
  Records results = exercise.blankResults();
  std::ranges::copy(words.first(results.words.size()), results.words.begin());
  return results;
}

/// Without a lane. Row `row` of the results came from set `row + firstSet`.
std::optional<UnitExample> firstDifference(const Drawn& drawn, Records expected, Records got,
                                           size_t firstSet) {
  UnitExample example{.instruction = drawn.exercise->name, .sets = got.sets()};
  for (size_t row = 0; row < got.sets(); ++row) {
    if (std::ranges::equal(got.wordsOfSet(row), expected.wordsOfSet(row)) ||
        example.wrongSets++ > 0)
      continue;
    size_t field = 0;
    while (got.text(row, field) == expected.text(row, field)) ++field;
    const std::string which = got.fields() > 1 ? fmt::format(" as result {}", field) : "";
    example.expected = expected.text(row, field);
    example.got = got.text(row, field) + which;
    if (drawn.exercise->showsOperands)
      example.operands = drawn.operands.text((row + firstSet) % got.sets());
  }
  return example.wrongSets > 0 ? std::optional(example) : std::nullopt;
}

/// The number in its block of a warp on the SM that `isWanted`, if it is that SM's only block.
std::optional<size_t> findWarp(const Reply& reply, size_t warpsInBlock, unsigned sm,
                               const std::function<bool(const Answer&, const Place&)>& isWanted) {
  std::optional<size_t> found;
  size_t onSm = 0;
  for (size_t warp = 0; warp < reply.answers.size(); ++warp) {
    const std::optional<Place> place = placeOf(reply.answers[warp]);
    if (!place || place->sm != sm) continue;
    ++onSm;
    if (!found && isWanted(reply.answers[warp], *place)) found = warp % warpsInBlock;
  }
  return onSm == warpsInBlock ? found : std::nullopt;
}

}  // namespace

void findExample(Launcher& launcher, const Drawn& drawn, const Vote& vote, UnitFault& fault) {
  const Exercise& exercise = *drawn.exercise;
  const size_t warps = exercise.threads / kLanes;
  const unsigned lane = *fault.lanes.begin();
  for (unsigned run = 0; run < vote.runs(); ++run) {
    const Reply reply = launcher.trace(drawn, lane, fault.sm, vote.soundSm());
    const auto wrong =
        findWarp(reply, warps, fault.sm, [&](const Answer& answer, const Place& place) {
          return place.quarter == fault.quarter.value_or(place.quarter) &&
                 (vote.outvotedLanes(answer) >> lane & 1) != 0;
        });
    const auto sound = findWarp(
        reply, warps, vote.soundSm(),
        [&](const Answer& answer, const Place&) { return vote.outvotedLanes(answer) == 0; });
    if (!wrong || !sound) continue;
    const auto resultsOf = [&](size_t warp) {
      return recordsOf(exercise, reply.results.subspan(warp * reply.results.size() / (2 * warps)));
    };
    fault.example = firstDifference(drawn, resultsOf(warps + *sound), resultsOf(*wrong), lane);
    if (fault.example) {
      fault.example->lane = lane;
    } else {
      fault.instructions = {"the checksum of its results"};
    }
    return;
  }
}

Records correctedResults(const Drawn& drawn, std::span<const uint32_t> results) {
  Records corrected = recordsOf(*drawn.exercise, results);
  if (drawn.exercise->correct) drawn.exercise->correct(drawn.operands, corrected);
  return corrected;
}

std::string departureFromModel(const Drawn& drawn, std::span<const uint32_t> results) {
  Records expected = correctedResults(drawn, results);
  if (std::ranges::equal(expected.words, results)) return {};
  const UnitExample example =
      firstDifference(drawn, std::move(expected), recordsOf(*drawn.exercise, results), 0).value();
  return fmt::format(
      "{} of {} sets differ from the CPU's model. The first{} gave {}, not {}", example.wrongSets,
      example.sets, example.operands.empty() ? "" : ", with the operands " + example.operands + ',',
      example.got, example.expected);
}

}  // namespace gb10::units
