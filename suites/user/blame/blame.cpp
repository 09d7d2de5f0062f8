#include "suites/user/blame/blame.h"

#include <algorithm>

#include <fmt/format.h>

#include "suites/user/blame/helper_kernels.h"
#include "suites/user/blame/optimisation.h"

namespace gb10::blame {
namespace {

constexpr int kRuns = 8;
/// A difference between two conditions must show in so many runs of each, but for a few: another
/// process, such as the desktop, may take the GPU and change its shared memory. A race that goes
/// either way half of the time passes for such a difference in one case of 200,000.
constexpr int kRunsOfDifference = 16;
constexpr int kExceptions = 2;
constexpr Seconds kTimeForGroups{20};

Finding named(std::optional<Suspect> suspect, std::string evidence, std::string advice = {}) {
  return {{suspect, std::move(evidence)}, std::move(advice)};
}

Finding notRepeatable(std::string evidence) {
  return named(Suspect::kNotRepeatable, std::move(evidence),
               "Look for a race with compute-sanitizer --tool racecheck. If there is none, test "
               "the chip: gb10-cts run --suite units --thorough");
}

class Investigation {
 public:
  Investigation(Experiment& experiment, const Answer& first, const Origin& origin, bool isRecording)
      : experiment_(experiment), first_(first), origin_(origin), isRecording_(isRecording) {}

  Finding run() {
    const int repeats = countAgreeing({}, first_);
    if (std::optional<Finding> found = tryClearedSharedMemory()) return *found;
    // On the whole chip, the blocks may meet a faulty SM in one run and not in the next.
    if (std::optional<Finding> found = tryOtherSms(repeats == kRuns)) return *found;
    if (repeats < kRuns) {
      return notRepeatable(
          fmt::format("In {} of {} more runs with the same inputs, it gave another answer.",
                      kRuns - repeats, kRuns));
    }
    return afterSteadyAnswers(
        compareWithoutOptimisation(experiment_, first_, origin_, isRecording_));
  }

 private:
  int countAgreeing(const Conditions& conditions, const Answer& answer, int runs = kRuns) {
    int count = 0;
    for (int turn = 0; turn < runs; ++turn) {
      const std::optional<Answer> next = experiment_.run(conditions);
      count += next && experiment_.agree(*next, answer) ? 1 : 0;
    }
    return count;
  }

  /// Whether `control` keeps giving its answer, and `wrong` does not.
  bool isSteadyDifference(const Conditions& wrong, const Conditions& control,
                          const Answer& answer) {
    return countAgreeing(control, answer, kRunsOfDifference) >= kRunsOfDifference - kExceptions &&
           countAgreeing(wrong, answer, kRunsOfDifference) <= kExceptions;
  }

  std::optional<Finding> tryClearedSharedMemory() {
    const Conditions cleared{.sharedWord = 0};
    std::optional<Answer> answer = experiment_.run(cleared);
    // The first may have been one of the exceptions.
    if (answer && countAgreeing(cleared, *answer, 1) == 0) answer = experiment_.run(cleared);
    if (!answer || experiment_.agree(*answer, first_) || !isSteadyDifference({}, cleared, *answer))
      return std::nullopt;
    Finding found = named(
        Suspect::kUninitialisedMemory,
        fmt::format("Run after run, it {} with shared memory cleared before it, and not poisoned.",
                    answer->isRight && !isRecording_ ? "was right" : "gave another answer"),
        "Have the kernel set its shared memory before it reads it.");
    if (answer->isRight || isRecording_) found.control = cleared;
    return found;
  }

  /// The smallest groups that the kernel runs on in good time, or none.
  std::vector<SmGroup> groupsToTry() {
    const Device& device = experiment_.test.device();
    for (const unsigned size : {2U, 8U}) {
      std::vector<SmGroup> groups = splitIntoGroups(device, size);
      const auto count = static_cast<double>(groups.size());
      // Each run takes as many times longer as there are groups.
      if (count > 2 &&
          experiment_.duration() * count * (2 * count + 2 * kRunsOfDifference) < kTimeForGroups &&
          experiment_.run({.sms = groups.front()}))
        return groups;
    }
    return {};
  }

  std::optional<Finding> tryOtherSms(bool isSteady) {
    const std::vector<SmGroup> groups = groupsToTry();
    if (groups.empty()) return std::nullopt;
    // Boyer and Moore's vote, which keeps one answer at a time.
    std::optional<Answer> usual;
    size_t lead = 0;
    size_t changes = 0;
    for (const SmGroup& group : groups) {
      std::optional<Answer> answer = experiment_.run({.sms = group});
      if (!answer) return std::nullopt;
      if (lead == 0) usual = answer;
      const bool agrees = experiment_.agree(*answer, *usual);
      agrees ? ++lead : --lead;
      changes += agrees ? 0 : 1;
    }
    smsTried_ = groups.size();
    if (changes > 0) {
      if (std::optional<Finding> found = findOddGroup(groups, *usual)) return found;
    }
    if (!isSteady || (changes == 0 && experiment_.agree(*usual, first_))) return std::nullopt;
    return notRepeatable(
        "It gave other answers on parts of the chip than on the whole, and no one part stood out.");
  }

  std::optional<Finding> findOddGroup(const std::vector<SmGroup>& groups, const Answer& usual) {
    // SMs lie nearer to memory or further from it, so atomics may keep another order on some.
    if (isRecording_ && experiment_.dependences.onOrder) return std::nullopt;
    std::vector<SmGroup> odd;
    std::vector<SmGroup> sound;
    for (const SmGroup& group : groups) {
      const std::optional<Answer> answer = experiment_.run({.sms = group});
      (answer && experiment_.agree(*answer, usual) ? sound : odd).push_back(group);
    }
    if (odd.empty() || 2 * odd.size() >= sound.size() || !(usual.isRight || isRecording_))
      return std::nullopt;
    const Conditions wrong{.sms = odd.front()};
    const Conditions control{.sms = sound.front()};
    if (!isSteadyDifference(wrong, control, usual)) return std::nullopt;
    Finding found =
        named(Suspect::kUnit,
              fmt::format("Run after run on the SMs {}, it gave another answer than {} of the {} "
                          "groups of SMs agree on.",
                          fmt::join(smsOf(experiment_.test, odd.front()), ", "), sound.size(),
                          groups.size()),
              experiment_.dependences.onTimeOrPlace
                  ? "The kernel reads its SM's number or a clock, so make sure that it should not "
                    "differ there. Then test the chip: gb10-cts run --suite units --thorough"
                  : "Test the chip: gb10-cts run --suite units --thorough");
    found.wrong = wrong;
    found.control = control;
    return found;
  }

  Finding afterSteadyAnswers(const Comparison& plain) const {
    using Result = Comparison::Result;
    if (plain.result == Result::kDiffers || plain.result == Result::kUnexplained)
      return plain.finding;
    const std::string same = fmt::format(
        "It gave the same answer in {} more runs, with shared memory cleared{}{}", kRuns,
        smsTried_ > 0 ? fmt::format(", on each of {} groups of SMs", smsTried_) : "",
        plain.result == Result::kSame ? ", and without optimisation" : "");
    if (plain.result == Result::kNotTried) {
      return named(std::nullopt, fmt::format("{}, but it was not tried without optimisation: {}.",
                                             same, plain.whyNotTried));
    }
    if (smsTried_ == 0)
      return named(std::nullopt, same + ", but it could not be tried on other SMs.");
    if (isRecording_) {
      return named(
          std::nullopt, same + ", so what differs is the run that was recorded.",
          "Capture it again. If two captures differ, replay both on the GPU that made them.");
    }
    if (plain.result == Result::kSame) return named(Suspect::kKernel, same + '.');
    return named(Suspect::kKernel, same + ", and optimisation changes only its rounding.",
                 plain.isRight ? "It is right when nothing is fused or approximated, so allow for "
                                 "that in its tolerance."
                               : "");
  }

  Experiment& experiment_;
  const Answer& first_;
  const Origin& origin_;
  bool isRecording_;
  size_t smsTried_ = 0;
};

}  // namespace

Finding withFaultAsFinding(const std::function<Finding()>& controls) {
  try {
    return controls();
  } catch (const DriverError& error) {
    Finding found =
        named(std::nullopt, fmt::format("A control ended with {}.", errorName(error.code())));
    found.hasFaulted = true;
    return found;
  }
}

Finding findSuspect(Experiment& experiment, const Answer& first, const Origin& origin,
                    bool isRecording) {
  return withFaultAsFinding(
      [&] { return Investigation(experiment, first, origin, isRecording).run(); });
}

void record(Case& test, const Finding& finding) {
  test.record(finding.blame, finding.advice);
  if (finding.hasFaulted) test.unsupportedAfterFault(finding.blame.evidence, {});
}

}  // namespace gb10::blame
