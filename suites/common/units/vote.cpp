#include "suites/common/units/vote.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "kernels/poison.h"
#include "support/text.h"

namespace gb10::units {
namespace {

constexpr unsigned kWrongRunsToName = 10;
constexpr unsigned kRunsToReachAll = 50;
/// An error that stays away for so long is given up on.
constexpr unsigned kMostQuietRuns = 200;
constexpr unsigned kMostRuns = 2000;

bool isPoisoned(const Place& place) { return place.sm == kPoison; }

/// A unit that gets its own number wrong must not put the blame on another. So an error is put
/// down only to an SM that is named by all the warps of one block, and by no other warp.
bool isAloneOnItsSm(std::span<const std::optional<Place>> places, size_t warp,
                    size_t warpsInBlock) {
  for (size_t other = 0; other < places.size(); ++other) {
    const bool isOfBlock = other / warpsInBlock == warp / warpsInBlock;
    if (places[other] && (places[other]->sm == places[warp]->sm) != isOfBlock) return false;
  }
  return true;
}

}  // namespace

std::optional<Place> placeOf(const Answer& answer) {
  const auto isSame = [&](int first, int second) {
    return std::memcmp(&answer.places[first], &answer.places[second], sizeof(Place)) == 0;
  };
  if (!isSame(0, 1) && !isSame(0, 2) && !isSame(1, 2)) return std::nullopt;
  const Place& place = answer.places[isSame(1, 2) ? 1 : 0];
  if (place.hasMoved != 0 || place.quarter >= kQuartersOfSm) return std::nullopt;
  return place;
}

std::optional<Vote::Digests> Vote::majorityOf(std::span<const Answer> answers) {
  Digests majority;
  std::vector<uint32_t> given(answers.size());
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    std::ranges::transform(answers, given.begin(),
                           [&](const Answer& answer) { return answer.digests[lane]; });
    // A value that most have is the median.
    const auto middle = given.begin() + std::ssize(given) / 2;
    std::ranges::nth_element(given, middle);
    majority[lane] = *middle;
    if (2 * std::ranges::count(given, majority[lane]) <= std::ssize(given)) return std::nullopt;
  }
  return majority;
}

uint32_t Vote::outvotedLanes(const Answer& answer) const {
  if (!majority_) return UINT32_MAX;
  uint32_t lanes = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    lanes |= uint32_t{answer.digests[lane] != (*majority_)[lane]} << lane;
  return lanes;
}

void Vote::add(std::span<const Answer> answers) {
  if (++runs_ == 1) majority_ = majorityOf(answers);
  isSilent_ |= std::ranges::any_of(
      answers, [](const Answer& answer) { return std::ranges::all_of(answer.places, isPoisoned); });
  if (isSilent_ || !majority_) return;
  std::vector<std::optional<Place>> places;
  for (const Answer& answer : answers) places.push_back(placeOf(answer));
  for (size_t warp = 0; warp < answers.size(); ++warp) {
    const std::optional<Place>& place = places[warp];
    if (place) answered_[place->sm] |= 1U << place->quarter;
    const uint32_t lanes = outvotedLanes(answers[warp]);
    if (lanes == 0) continue;
    lastWrongRun_ = runs_;
    if (!place || !isAloneOnItsSm(places, warp, answers.size() / sms_)) {
      hasUnplacedError_ = true;
      continue;
    }
    Suspect& suspect = suspects_[{place->sm, place->quarter}];
    suspect.lanes |= lanes;
    if (std::exchange(suspect.lastWrongRun, runs_) != runs_) ++suspect.wrongRuns;
  }
}

bool Vote::wantsAnotherRun() const {
  if (isVoid()) return false;
  if (answeredSms().size() < sms_ && runs_ < kRunsToReachAll) return true;
  if (isUnanimous() || runs_ >= std::min(lastWrongRun_ + kMostQuietRuns, kMostRuns)) return false;
  return suspects_.empty() || std::ranges::any_of(suspects_, [](const auto& suspect) {
           return suspect.second.wrongRuns < kWrongRunsToName;
         });
}

std::set<unsigned> Vote::answeredSms() const {
  std::set<unsigned> sms;
  for (const auto& [sm, quarters] : answered_) {
    if (quarters == (1U << kQuartersOfSm) - 1) sms.insert(sms.end(), sm);
  }
  return sms;
}

std::set<unsigned> Vote::suspectSms() const {
  std::set<unsigned> sms;
  for (const auto& [unit, suspect] : suspects_) sms.insert(unit.first);
  return sms;
}

unsigned Vote::soundSm() const {
  const std::set<unsigned> suspects = suspectSms();
  for (const auto& [sm, quarters] : answered_) {
    if (!suspects.contains(sm)) return sm;
  }
  return UINT32_MAX;
}

std::vector<UnitFault> Vote::faults() const {
  if (isVoid()) return {};
  std::map<unsigned, std::vector<UnitFault>> bySm;
  for (const auto& [unit, suspect] : suspects_) {
    if (suspect.wrongRuns < kWrongRunsToName) continue;
    UnitFault fault{
        .sm = unit.first, .quarter = unit.second, .wrongRuns = suspect.wrongRuns, .runs = runs_};
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      if ((suspect.lanes >> lane & 1) != 0) fault.lanes.insert(lane);
    }
    bySm[fault.sm].push_back(std::move(fault));
  }
  std::vector<UnitFault> all;
  for (auto& [sm, quarters] : bySm) {
    if (quarters.size() < kQuartersOfSm) {
      all.insert(all.end(), quarters.begin(), quarters.end());
      continue;
    }
    UnitFault& whole = all.emplace_back(std::ranges::max(quarters, {}, &UnitFault::wrongRuns));
    whole.quarter.reset();
    for (UnitFault& quarter : quarters) whole.lanes.merge(quarter.lanes);
  }
  return all;
}

std::string Vote::describeDisagreement() const {
  if (isSilent_) return "a warp stored no answer";
  if (!majority_) return "the units gave many answers, and none of them has a majority";
  if (isVoid())
    return fmt::format("{} of {} SMs were outvoted, which is too many to blame one",
                       suspectSms().size(), sms_);
  if (suspects_.empty()) return "a warp was outvoted, but it is not sure where that ran";
  const auto& [unit, worst] = *std::ranges::max_element(
      suspects_, {}, [](const auto& suspect) { return suspect.second.wrongRuns; });
  return fmt::format(
      "errors came on {}, most on SM {} in {} of {} runs, which is too seldom to blame it",
      counted(suspectSms().size(), "SM"), unit.first, worst.wrongRuns, runs_);
}

}  // namespace gb10::units
