// The units' vote on one exercise, over as many runs as it takes.
//
// What most warps give in a lane is right. A unit is named only if it is outvoted in ten runs while
// most SMs are outvoted in none. Errors that strike anywhere, as from a bad cache or supply, then
// name an SM less than once in a million times.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "kernels/units/units_job.h"
#include "reports/unit_survey.h"

namespace gb10::units {

/// Where two of its three lanes say that a warp was, unless it was moved.
std::optional<Place> placeOf(const Answer& answer);

class Vote {
 public:
  explicit Vote(unsigned sms) : sms_(sms) {}

  /// The answers of one run, from a block for each SM.
  void add(std::span<const Answer> answers);
  unsigned runs() const { return runs_; }
  /// To reach a unit that has not answered, or to see whether an error comes again.
  bool wantsAnotherRun() const;

  /// The lanes in which a warp is outvoted, as bits. All, if there is no majority.
  uint32_t outvotedLanes(const Answer& answer) const;
  bool isUnanimous() const { return !isVoid() && !hasUnplacedError_ && suspects_.empty(); }
  /// Whether a warp stored no answer at all.
  bool isSilent() const { return isSilent_; }
  /// The SMs of which every quarter has answered.
  std::set<unsigned> answeredSms() const;
  /// One of them that was never outvoted. There is one whenever there is a fault.
  unsigned soundSm() const;

  /// Without instructions or an example.
  std::vector<UnitFault> faults() const;
  /// What was seen, for a vote that is not unanimous and names no unit.
  std::string describeDisagreement() const;

 private:
  struct Suspect {
    uint32_t lanes = 0;
    unsigned wrongRuns = 0;
    unsigned lastWrongRun = 0;
  };
  using Digests = std::array<uint32_t, kLanes>;

  static std::optional<Digests> majorityOf(std::span<const Answer> answers);
  std::set<unsigned> suspectSms() const;
  bool isVoid() const { return isSilent_ || !majority_ || 2 * suspectSms().size() >= sms_; }

  unsigned sms_;
  unsigned runs_ = 0;
  unsigned lastWrongRun_ = 0;
  bool isSilent_ = false;
  bool hasUnplacedError_ = false;
  std::optional<Digests> majority_;
  /// For each SM, a bit for each quarter.
  std::map<unsigned, unsigned> answered_;
  /// By SM and quarter.
  std::map<std::pair<unsigned, unsigned>, Suspect> suspects_;
};

}  // namespace gb10::units
