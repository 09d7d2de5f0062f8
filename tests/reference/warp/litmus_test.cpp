// The litmus tests against the axioms of the PTX memory consistency model, section 8.10 of the ISA.
// A test with too little ordering would blame a sound GPU, and one with too much has a twin that
// cannot go wrong.
#include "fixtures/reference/litmus.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <gtest/gtest.h>

#include "fixtures/reference/racing_counts.h"

namespace gb10 {
namespace {

using litmus::Fence;
using litmus::Op;

/// An access or a fence.
struct Event {
  bool isStrong() const { return access.op != Op::kLoadWeak && access.op != Op::kStoreWeak; }
  bool isFence() const { return fence != Fence::kNone; }
  bool acquires() const {
    return isFence() || access.op == Op::kLoadAcquire || access.op == Op::kAtomicAcquire;
  }
  bool releases() const {
    return isFence() || access.op == Op::kStoreRelease || access.op == Op::kReduceRelease;
  }

  unsigned thread;
  litmus::Access access;
  Fence fence;
};

/// For each event, a bit for each event that it precedes.
struct Relation {
  bool has(size_t from, size_t to) const { return (after[from] >> to & 1) != 0; }
  void add(size_t from, size_t to) { after[from] |= 1U << to; }
  void close() {
    for (size_t middle = 0; middle < after.size(); ++middle) {
      for (size_t from = 0; from < after.size(); ++from) {
        if (has(from, middle)) after[from] |= after[middle];
      }
    }
  }

  std::array<unsigned, 12> after{};
};

/// What each load read and each location ends as, and the order of the two fence.sc, if any. No two
/// stores to a location have the same value, so the values say who read from whom.
class Execution {
 public:
  Execution(const litmus::Program& program, unsigned outcome, bool reversesFences)
      : reversesFences_(reversesFences) {
    for (unsigned thread = 0; thread < program.roleCount; ++thread) {
      const auto& [first, fence, second] = program.roles[thread];
      events_.push_back({thread, first});
      if (fence != Fence::kNone) events_.push_back({thread, {}, fence});
      if (second.op != Op::kNothing) events_.push_back({thread, second});
    }
    for (unsigned location = program.locationCount; location-- > 0; outcome /= 4) {
      last_[location] = outcome % 4;
      exists_ = exists_ && isStored(location, outcome % 4);
    }
    for (size_t index = events_.size(); index-- > 0;) {
      litmus::Access& access = events_[index].access;
      if (!access.reads()) continue;
      access.value = std::exchange(outcome, outcome / 4) % 4;
      exists_ = exists_ && (access.value == 0 || isStored(access.location, access.value));
    }
    exists_ = exists_ && outcome == 0;
  }

  bool isAllowed() const {
    if (!exists_) return false;
    const Relation causality = causalityOrder();
    Relation perLocation;
    bool isAllowed = true;
    forEachPair([&](size_t a, size_t b) {
      const bool comesFirst = communicates(a, b) || precedesInFenceOrder(a, b);
      if (comesFirst && causality.has(b, a)) isAllowed = false;
      if (overlap(a, b) && (inProgramOrder(a, b) || (comesFirst && areMorallyStrong(a, b))))
        perLocation.add(a, b);
    });
    perLocation.close();
    for (size_t a = 0; a < events_.size(); ++a) isAllowed = isAllowed && !perLocation.has(a, a);
    return isAllowed;
  }

 private:
  template <class Visit>
  void forEachPair(Visit visit) const {
    for (size_t a = 0; a < events_.size(); ++a) {
      for (size_t b = 0; b < events_.size(); ++b) {
        if (a != b) visit(a, b);
      }
    }
  }

  bool isStored(unsigned location, unsigned value) const {
    return std::ranges::any_of(events_, [&](const Event& event) {
      const litmus::Access& access = event.access;
      return access.writes() && access.location == location && access.value == value;
    });
  }

  bool inProgramOrder(size_t a, size_t b) const {
    return a < b && events_[a].thread == events_[b].thread;
  }

  bool overlap(size_t a, size_t b) const {
    return !events_[a].isFence() && !events_[b].isFence() &&
           events_[a].access.location == events_[b].access.location;
  }

  bool areMorallyStrong(size_t a, size_t b) const {
    return events_[a].thread == events_[b].thread ||
           (events_[a].isStrong() && events_[b].isStrong());
  }

  /// Whether b read from a, or overwrote what a wrote or read.
  bool communicates(size_t a, size_t b) const {
    if (!overlap(a, b)) return false;
    const litmus::Access& from = events_[a].access;
    const litmus::Access& to = events_[b].access;
    if (to.reads()) return from.writes() && from.value == to.value;
    return from.value != to.value && (from.value == 0 || to.value == last_[to.location]);
  }

  bool isObserved(size_t write, size_t read) const {
    return events_[read].access.reads() && communicates(write, read) &&
           areMorallyStrong(write, read);
  }

  bool precedesInFenceOrder(size_t a, size_t b) const {
    return events_[a].fence == Fence::kSequential && events_[b].fence == Fence::kSequential &&
           (a < b) != reversesFences_;
  }

  Relation causalityOrder() const {
    Relation base;
    forEachPair([&](size_t a, size_t b) {
      if (inProgramOrder(a, b) || precedesInFenceOrder(a, b)) base.add(a, b);
      if (!isObserved(a, b)) return;
      const size_t release = a > 0 && events_[a - 1].isFence() ? a - 1 : a;
      const size_t acquire = b + 1 < events_.size() && events_[b + 1].isFence() ? b + 1 : b;
      if (events_[release].releases() && events_[acquire].acquires()) base.add(release, acquire);
    });
    base.close();
    Relation causality = base;
    forEachPair([&](size_t a, size_t b) {
      if (isObserved(a, b)) causality.after[a] |= base.after[b];
    });
    return causality;
  }

  std::vector<Event> events_;
  std::array<unsigned, litmus::kMostLocations> last_{};
  bool reversesFences_;
  bool exists_ = true;
};

Outcomes allowedByTheIsa(const litmus::Program& program) {
  Outcomes allowed;
  for (unsigned outcome = 0; outcome < allowed.size(); ++outcome) {
    allowed[outcome] = Execution(program, outcome, false).isAllowed() ||
                       Execution(program, outcome, true).isAllowed();
  }
  return allowed;
}

TEST(Litmus, TheIsaAllowsJustTheInterleavingsAndEachTwinMore) {
  for (const auto& [shape, ordering, program] : litmusTests()) {
    SCOPED_TRACE(std::string(shape) + ' ' + std::string(ordering));
    const Outcomes sequential = sequentialOutcomes(program);
    EXPECT_TRUE(allowedByTheIsa(program) == sequential);
    EXPECT_FALSE(weakenedForms(program).empty());
    for (const WeakenedProgram& twin : weakenedForms(program)) {
      EXPECT_GT(allowedByTheIsa(twin.program).count(), sequential.count()) << twin.lacks;
    }
  }
}

TEST(Litmus, MessagePassingLacksJustTheStaleMessage) {
  const litmus::Program& program = litmusProgram("MP", "accesses");
  constexpr unsigned kStale = 0b01'00'01'01;
  EXPECT_EQ(sequentialOutcomes(program).count(), 3);
  EXPECT_FALSE(sequentialOutcomes(program)[kStale]);
  EXPECT_EQ(describeOutcome(program, kStale),
            "thread 1 loads y = 1, thread 1 loads x = 0, x ends as 1, y ends as 1");
}

using Rounds = std::vector<RacingCounts::Loaded>;

uint64_t breachesOf(const litmus::Role& cpuRole, const Rounds& cpu, const Rounds& gpu) {
  RacingCounts counts(cpuRole, 1, gpu.size());
  for (uint32_t round = 1; round <= cpu.size(); ++round) {
    counts.addCpuRound(0, round, cpu[round - 1]);
  }
  return counts.breaches(gpu);
}

TEST(RacingCounts, FindsDataOlderThanItsFlagOnEitherSide) {
  const auto& roles = litmusProgram("MP", "accesses").roles;
  const Rounds stores(3);
  for (const auto& [loads, breaches] : {std::pair{Rounds{{0, 1}, {1, 3}, {3, 3}}, 0},
                                        {Rounds{{0, 1}, {2, 1}, {3, 3}}, 1},
                                        {Rounds{{0, 1}, {1, 3}, {3, 4}}, 1}}) {
    EXPECT_EQ(breachesOf(roles[0], stores, loads), breaches);
    EXPECT_EQ(breachesOf(roles[1], loads, stores), breaches);
  }
}

TEST(RacingCounts, TakesEveryInterleavingOfStoreBufferingButNoMutualMiss) {
  const litmus::Role& role = litmusProgram("SB").roles[0];
  for (unsigned turns = 0; turns < 1 << 12; ++turns) {
    if (std::popcount(turns) != 6) continue;
    std::array<unsigned, 2> steps{};
    std::array<Rounds, 2> seen;
    for (unsigned turn = 0; turn < 12; ++turn) {
      const unsigned side = turns >> turn & 1;
      if (steps[side]++ % 2 == 1) seen[side].push_back({0, (steps[1 - side] + 1) / 2});
    }
    ASSERT_EQ(breachesOf(role, seen[0], seen[1]), 0) << turns;
  }
  // Each side's second round misses the other's second store.
  EXPECT_EQ(breachesOf(role, {{0, 1}, {0, 1}, {0, 3}}, {{0, 1}, {0, 1}, {0, 3}}), 1);
}

}  // namespace
}  // namespace gb10
