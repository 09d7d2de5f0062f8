// The units' vote, on made-up answers.

#include "suites/common/units/vote.h"

#include <functional>

#include <gmock/gmock.h>

#include "kernels/poison.h"
#include "reports/unit_findings.h"
#include "support/random.h"

namespace gb10::units {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr unsigned kSms = 48;

/// One run of a sound GPU, in which warp 4s + q is on quarter q of SM s.
struct Answers : std::vector<Answer> {
  Answers() : std::vector<Answer>(size_t{4} * kSms) {
    for (unsigned warp = 0; warp < size(); ++warp) {
      for (unsigned lane = 0; lane < kLanes; ++lane) at(warp).digests[lane] = 1000 + lane;
      std::ranges::fill(at(warp).places, Place{warp / 4, warp % 4, 0});
    }
  }

  Answer& of(unsigned sm, unsigned quarter) { return at(4 * sm + quarter); }
  void spoil(unsigned sm, unsigned quarter, unsigned lane) {
    of(sm, quarter).digests[lane] ^= 1U << 31;
  }
};

Vote voteOn(const std::function<void(Answers&, unsigned run)>& change) {
  Vote vote(kSms);
  do {
    Answers answers;
    change(answers, vote.runs());
    vote.add(answers);
  } while (vote.wantsAnotherRun());
  return vote;
}

std::vector<std::string> unitsNamedBy(const Vote& vote) {
  std::vector<std::string> names;
  for (const UnitFault& fault : vote.faults()) names.push_back(describeUnit(fault));
  return names;
}

TEST(Vote, ASoundGpuTakesOneRun) {
  const Vote vote = voteOn([](Answers&, unsigned) {});
  EXPECT_TRUE(vote.isUnanimous());
  EXPECT_EQ(vote.runs(), 1);
  EXPECT_EQ(vote.answeredSms().size(), kSms);
}

TEST(Vote, NamesEachLaneQuarterAndWholeSm) {
  const Vote vote = voteOn([](Answers& answers, unsigned) {
    answers.spoil(0, 0, 0);
    answers.spoil(9, 1, 4);
    answers.spoil(9, 3, 31);
    for (unsigned quarter = 0; quarter < 4; ++quarter) answers.spoil(47, quarter, 7 + quarter % 2);
  });
  EXPECT_THAT(unitsNamedBy(vote),
              ElementsAre("SM 0, quarter 0, lane 0", "SM 9, quarter 1, lane 4",
                          "SM 9, quarter 3, lane 31", "SM 47, every quarter, lanes 7 8"));
  EXPECT_EQ(vote.soundSm(), 1);
}

TEST(Vote, FollowsAnErrorThatComesAndGoes) {
  const Vote vote = voteOn([](Answers& answers, unsigned run) {
    if (run % 100 == 0) answers.spoil(5, 2, 6);
  });
  ASSERT_THAT(unitsNamedBy(vote), ElementsAre("SM 5, quarter 2, lane 6"));
  EXPECT_EQ(vote.faults()[0].wrongRuns, 10);
  EXPECT_EQ(vote.faults()[0].runs, 901);
}

TEST(Vote, OneErrorIsNoPassAndNoAccusation) {
  const Vote vote = voteOn([](Answers& answers, unsigned run) {
    if (run == 0) answers.spoil(5, 2, 6);
  });
  EXPECT_FALSE(vote.isUnanimous());
  EXPECT_THAT(vote.faults(), IsEmpty());
  EXPECT_THAT(vote.describeDisagreement(), HasSubstr("SM 5 in 1 of 201 runs"));
}

TEST(Vote, ErrorsThatStrikeAnywhereNameNoUnit) {
  for (const unsigned oneRunIn : {1, 3, 20, 60}) {
    for (uint64_t seed = 0; seed < 3; ++seed) {
      Random random(seed);
      const Vote vote = voteOn([&](Answers& answers, unsigned run) {
        if (run == 0 || random.word() % oneRunIn == 0)
          answers.spoil(random.word() % kSms, random.word() % 4, 3);
      });
      EXPECT_FALSE(vote.isUnanimous());
      EXPECT_THAT(vote.faults(), IsEmpty()) << oneRunIn;
    }
  }
}

TEST(Vote, WhatOneQuarterOfEverySmDoesIsNoUnitsFault) {
  const Vote vote = voteOn([](Answers& answers, unsigned) {
    for (unsigned sm = 0; sm < kSms; ++sm) answers.spoil(sm, 1, 0);
  });
  EXPECT_THAT(vote.faults(), IsEmpty());
  EXPECT_THAT(vote.describeDisagreement(), HasSubstr("48 of 48 SMs"));
  const Vote split = voteOn([](Answers& answers, unsigned) {
    for (unsigned warp = 0; warp < 2 * kSms; ++warp) answers.spoil(warp / 4, warp % 4, 0);
  });
  EXPECT_THAT(split.describeDisagreement(), HasSubstr("majority"));
}

TEST(Vote, AWarpThatWasMovedNeitherClearsNorAccusesItsUnit) {
  const auto move = [](Answers& answers) {
    for (Place& place : answers.of(3, 1).places) place.hasMoved = 1;
  };
  const Vote once = voteOn([&](Answers& answers, unsigned run) {
    if (run == 0) move(answers);
  });
  EXPECT_TRUE(once.isUnanimous());
  EXPECT_EQ(once.runs(), 2);
  EXPECT_EQ(once.answeredSms().size(), kSms);

  const Vote always = voteOn([&](Answers& answers, unsigned) {
    move(answers);
    answers.spoil(3, 1, 0);
  });
  EXPECT_FALSE(always.isUnanimous());
  EXPECT_THAT(always.faults(), IsEmpty());
  EXPECT_FALSE(always.answeredSms().contains(3));
}

TEST(Vote, AUnitThatGetsItsOwnNumberWrongAccusesNoOther) {
  const auto namedIf = [](const std::function<void(Answers&)>& lie) {
    return unitsNamedBy(voteOn([&](Answers& answers, unsigned) {
      answers.spoil(16, 0, 0);
      lie(answers);
    }));
  };
  EXPECT_THAT(namedIf([](Answers& answers) { answers.of(16, 0).places[0].sm = 17; }),
              ElementsAre("SM 16, quarter 0, lane 0"));
  for (const unsigned warps : {1, 4}) {
    EXPECT_THAT(namedIf([&](Answers& answers) {
                  for (unsigned quarter = 0; quarter < warps; ++quarter) {
                    for (Place& place : answers.of(16, quarter).places) place.sm = 17;
                  }
                }),
                IsEmpty());
  }
}

TEST(Vote, AWarpThatStoredNothingIsNoAgreement) {
  const Vote vote = voteOn([](Answers& answers, unsigned) {
    for (Place& place : answers.of(1, 1).places) place = {kPoison, kPoison, kPoison};
  });
  EXPECT_FALSE(vote.isUnanimous());
  EXPECT_EQ(vote.describeDisagreement(), "a warp stored no answer");
}

TEST(UnitSurvey, JoinsWhatIsKnownOfOneUnit) {
  UnitSurvey survey;
  survey.add(
      {.sm = 7, .quarter = 2, .lanes = {1}, .instructions = {"a"}, .wrongRuns = 10, .runs = 20});
  survey.add(
      {.sm = 7, .quarter = 0, .lanes = {2}, .instructions = {"b"}, .wrongRuns = 10, .runs = 10});
  survey.add(
      {.sm = 3, .quarter = 2, .lanes = {9}, .instructions = {"a"}, .wrongRuns = 10, .runs = 10});
  survey.add(
      {.sm = 7, .quarter = 2, .lanes = {4}, .instructions = {"c"}, .wrongRuns = 10, .runs = 10});
  ASSERT_EQ(survey.faulty.size(), 3);
  EXPECT_EQ(describeFault(survey.faulty[2]),
            "SM 7, quarter 2, lanes 1 4 is wrong in a, c, in 20 of 30 runs");
  survey.add({.sm = 7, .lanes = {1}, .instructions = {"a"}, .wrongRuns = 10, .runs = 10});
  ASSERT_EQ(survey.faulty.size(), 2);
  EXPECT_THAT(describeFault(survey.faulty[1]),
              testing::MatchesRegex(
                  "SM 7, every quarter, lanes 1 2 4 is wrong in ., ., ., in 40 of 50 runs"));
}

}  // namespace
}  // namespace gb10::units
