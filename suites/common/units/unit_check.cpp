#include "suites/common/units/unit_check.h"

#include <algorithm>
#include <chrono>
#include <ranges>

#include <fmt/format.h>

#include "fixtures/probe/capture.h"
#include "reports/unit_findings.h"
#include "suites/common/units/bundled_program.h"
#include "suites/common/units/example.h"
#include "suites/common/units/vote.h"
#include "support/parallel.h"

namespace gb10::units {

struct UnitCheck::Inquiry {
  void add(const Drawn& drawn, const Reply& reply) {
    vote.add(reply.answers);
    const bool isWitnessSound = !vote.isSilent() && vote.outvotedLanes(reply.answers.front()) == 0;
    if (isWitnessSound && (departures.empty() || wantsAnotherWitness()))
      departures.push_back(departureFromModel(drawn, reply.results));
  }
  /// One read could itself be wrong, so a departure is looked at again with another witness.
  bool wantsAnotherWitness() const { return departures.size() == 1 && !departures[0].empty(); }

  Vote vote;
  /// How each witness that agreed with the others differed from the model, or nothing.
  std::vector<std::string> departures;
};

UnitCheck::UnitCheck(Case& test, const std::vector<const Group*>& groups)
    : test_(test), launcher_(test, groups) {
  for (const Group* const group : groups) rounds_[group] = 0;
}

uint64_t UnitCheck::rounds() const { return std::ranges::min(std::views::values(rounds_)); }

void UnitCheck::draw(const Group& group) {
  group_ = &group;
  work_.assign(group.exercises.size(), {nullptr, Records({}, 0, 0)});
  const std::vector<uint64_t> seeds = test_.random().bits<uint64_t>(work_.size());
  parallelFor(work_.size(), [&](size_t index) {
    const Exercise& exercise = group.exercises[index];
    work_[index] = {&exercise, exercise.blankOperands()};
    Random random(seeds[index]);
    exercise.draw(work_[index].operands, random);
  });
}

void UnitCheck::launch() {
  Capture(test_).leaveOut([&] { replies_ = launcher_.run(work_, 0); });
  const std::span<Answer> answers = replies_[test_.salt() % replies_.size()].answers;
  test_.offerToSabotage(std::span<uint32_t>(answers[test_.salt() % answers.size()].digests));
}

void UnitCheck::runAgainWhileUnsure(std::vector<Inquiry>& inquiries) {
  // A defect in the frame's own instructions shows in every exercise, and each could take seconds.
  constexpr unsigned kRunsInAnyCase = 50;
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  for (size_t index = 0; index < work_.size(); ++index) {
    const Vote& vote = inquiries[index].vote;
    while (vote.runs() < kRunsInAnyCase
               ? vote.wantsAnotherRun() || inquiries[index].wantsAnotherWitness()
               : vote.wantsAnotherRun() && std::chrono::steady_clock::now() < end) {
      const Reply reply = launcher_.run({&work_[index], 1}, vote.runs()).front();
      inquiries[index].add(work_[index], reply);
    }
  }
}

std::string UnitCheck::conclude(const Drawn& drawn, const Inquiry& inquiry) {
  const Vote& vote = inquiry.vote;
  const std::string& name = drawn.exercise->name;
  const std::vector<UnitFault> faults = vote.faults();
  for (UnitFault fault : faults) {
    fault.instructions = {name};
    findExample(launcher_, drawn, vote, fault);
    survey_.add(std::move(fault));
  }
  const std::string departure = inquiry.departures.empty() ? "" : inquiry.departures.front();
  if (!vote.isUnanimous() || !departure.empty()) wrong_.push_back(&drawn);
  if (faults.empty() && !vote.isUnanimous()) {
    // A kernel that never stores anything says nothing of the units.
    if (!vote.answeredSms().empty() || !vote.isSilent()) ++survey_.unexplained;
    return fmt::format("in {}, {}", name, vote.describeDisagreement());
  }
  if (departure.empty()) return {};
  if (std::ranges::count(inquiry.departures, departure) == 2)
    return fmt::format("{} is wrong on all units alike, so no one of them is to blame: {}", name,
                       departure);
  ++survey_.unexplained;
  return fmt::format("{} was wrong once, and not so when another unit was asked: {}", name,
                     departure);
}

bool UnitCheck::judge() {
  std::vector<Inquiry> inquiries(work_.size(), {Vote(launcher_.sms())});
  parallelFor(work_.size(),
              [&](size_t index) { inquiries[index].add(work_[index], replies_[index]); });
  std::string problem;
  Capture(test_).leaveOut([&] {
    runAgainWhileUnsure(inquiries);
    for (size_t index = 0; index < work_.size(); ++index) {
      std::string found = conclude(work_[index], inquiries[index]);
      if (problem.empty()) problem = std::move(found);
    }
  });

  std::set<unsigned> answered = inquiries.front().vote.answeredSms();
  for (const Inquiry& inquiry : inquiries)
    std::erase_if(answered,
                  [sms = inquiry.vote.answeredSms()](unsigned sm) { return !sms.contains(sm); });
  survey_.sms = std::move(answered);
  if (rounds_.at(group_)++ == 0) survey_.instructions += work_.size();
  survey_.sets = kSets * std::max<uint64_t>(rounds(), 1);
  test_.record(survey_);

  if (!survey_.faulty.empty()) problem = describeFaults(survey_.faulty);
  if (!problem.empty()) {
    test_.mismatch(problem);
    return false;
  }
  if (survey_.sms.size() < launcher_.sms()) {
    throw EnvironmentError(
        fmt::format("only {} of {} SMs could be made to answer on all four quarters",
                    survey_.sms.size(), launcher_.sms()),
        "Stop other work on the GPU, and run it again");
  }
  test_.compared();
  return true;
}

void UnitCheck::describeProgram() {
  if (!Capture(test_).isOn()) return;
  constexpr size_t kMostShown = 8;
  std::vector<const Drawn*> shown = wrong_;
  for (size_t index = 0; wrong_.empty() && index < work_.size(); ++index)
    shown.push_back(&work_[index]);
  shown.resize(std::min(shown.size(), kMostShown));
  units::describeProgram(test_, launcher_, shown);
}

}  // namespace gb10::units
