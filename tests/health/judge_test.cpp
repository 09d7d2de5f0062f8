#include <gmock/gmock.h>

#include "fixtures/verdict/speed_judge.h"
#include "reports/health/figures.h"
#include "support/error.h"
#include "tests/common/sample.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

const ProductBands* gb10() { return shippedBandsOf("NVIDIA GB10"); }

std::vector<double> times(size_t count, double value, std::vector<double> before = {}) {
  before.resize(before.size() + count, value);
  return before;
}

CaseResult weighed(Samples samples, Fields measured = {}, const ProductBands* product = gb10()) {
  CaseResult result = sampleCase("health", "Any", "default");
  result.samples = std::move(samples);
  result.measurements = std::move(measured);
  weighSpeed(result, product);
  return result;
}

std::string endOf(const CaseResult& result) {
  return std::string(nameOf(result.verdict)) + ", " + std::string(nameOf(result.health.value()));
}

// The figures in these tests are from the reports that golden/health.json cites.
TEST(SpeedJudge, NamesEveryPublishedStuckClockAndItsCure) {
  for (const double mhz : {799, 630, 950, 481, 858}) {
    for (const char* const figure : {"sm_clock_mhz", "soak_clock_mhz"}) {
      const CaseResult result = weighed({{figure, times(20, mhz)}});
      EXPECT_EQ(endOf(result), "fail, degraded") << mhz;
      EXPECT_THAT(result.advice, ElementsAre(HasSubstr("unplug the supply from the mains")));
    }
  }
}

TEST(SpeedJudge, CatchesAClockThatDropsAsTheLoadGoesOn) {
  const CaseResult result = weighed({{"sm_clock_mhz", times(7, 695, times(13, 2223))}});
  EXPECT_EQ(endOf(result), "fail, degraded");
  EXPECT_THAT(result.reason,
              HasSubstr("two modes: 7 of 20 samples are near 695 MHz, and the rest near 2223 MHz"));
}

TEST(SpeedJudge, CatchesAClockThatSticksLateInALongSoak) {
  EXPECT_EQ(endOf(weighed({{"soak_clock_mhz", times(5, 799, times(3595, 2200))}})),
            "fail, degraded");
  EXPECT_EQ(endOf(weighed({{"soak_clock_mhz", times(60, 2200, times(2, 799, times(60, 2200)))}})),
            "pass, healthy");
}

TEST(SpeedJudge, PassesEveryPublishedHealthyFigure) {
  const Samples healthy = {{"sm_clock_mhz", {2483, 2424, 2281, 2184, 2100, 2080, 2000}},
                           {"soak_clock_mhz", {2470, 2350, 2170, 2080}},
                           {"read_gb_s", {231, 238}},
                           {"copy_gb_s", {220, 225}},
                           {"gemv_gb_s", {218, 234}},
                           {"mma_bf16_tflop_s", {91.5, 77}},
                           {"mma_mxfp8_tflop_s", {256}},
                           {"mma_nvfp4_tflop_s", {511, 375}},
                           {"mma_sparse_nvfp4_tflop_s", {1022}},
                           {"pinned_to_device_gb_s", {59.1}},
                           {"small_pageable_gb_s", {1.2}}};
  for (const auto& [figure, values] : healthy) {
    for (const double value : values) {
      const CaseResult result = weighed({{figure, times(12, value)}});
      EXPECT_EQ(endOf(result), "pass, healthy") << figure << ' ' << value;
      EXPECT_THAT(result.healthNotes, testing::IsEmpty());
    }
  }
}

TEST(SpeedJudge, NamesTheSlowStateOnlyWhileCopiesKeepTheirSpeed) {
  for (const std::vector<double>& gemv : {times(48, 70), times(16, 70, times(32, 230))}) {
    const CaseResult result =
        weighed({{"gemv_gb_s", gemv}, {"read_gb_s", gemv}, {"driver_copy_gb_s", times(48, 222)}});
    EXPECT_EQ(endOf(result), "fail, degraded");
    EXPECT_THAT(result.reason, HasSubstr("hidden slow state"));
  }
  EXPECT_THAT(
      weighed({{"idle_gemv_gb_s", times(48, 70)}, {"idle_driver_copy_gb_s", times(48, 222)}})
          .reason,
      HasSubstr("hidden slow state"));
  const CaseResult allSlow =
      weighed({{"gemv_gb_s", times(48, 70)}, {"driver_copy_gb_s", times(48, 70)}});
  EXPECT_EQ(endOf(allSlow), "fail, degraded");
  EXPECT_THAT(allSlow.reason, testing::Not(HasSubstr("hidden slow state")));
}

TEST(SpeedJudge, AGrossFaultFailsBusyOrNot) {
  for (const Fields& beside : std::vector<Fields>{{},
                                                  {{"other_users", 1}},
                                                  {{"other_work_share", 0.11}},
                                                  {{"other_work_share", 0.7}},
                                                  {{"other_cpu_share", 1.0}}}) {
    for (const auto& [figure, value] : {std::pair{"sm_clock_mhz", 799},
                                        {"read_gb_s", 10},
                                        {"copy_gb_s", 10},
                                        {"idle_read_gb_s", 10},
                                        {"memory_test_random_gb_s", 10},
                                        {"mma_bf16_tflop_s", 2}}) {
      for (const char* const product : {"NVIDIA GB10", "NVIDIA H200", "NVIDIA H100 80GB HBM3"})
        EXPECT_EQ(endOf(weighed({{figure, times(20, value)}}, beside, shippedBandsOf(product))),
                  "fail, degraded")
            << figure << " on " << product;
    }
  }
}

TEST(SpeedJudge, AMovingDesktopIsNoFinding) {
  // Its memory traffic for a while, and then frames of 2 ms that fall on two laps in five.
  std::vector<double> interrupted;
  for (int lap = 0; lap < 48; ++lap) interrupted.push_back(lap % 5 < 2 ? 21 : 231);
  for (const auto& [samples, share] : {std::pair{times(13, 185, times(35, 231)), 0.0},
                                       {times(13, 185, times(35, 231)), 0.01},
                                       {interrupted, 0.22}}) {
    const CaseResult result = weighed({{"read_gb_s", samples}}, {{"other_work_share", share}});
    EXPECT_EQ(endOf(result), "pass, healthy") << share;
    EXPECT_THAT(result.healthNotes, testing::ElementsAre(HasSubstr("two modes")));
  }
  EXPECT_EQ(
      endOf(weighed({{"read_gb_s", times(20, 70, times(28, 231))}}, {{"other_work_share", 0.12}})),
      "fail, degraded");
  EXPECT_EQ(endOf(weighed({{"read_gb_s", times(20, 123, times(28, 231))}})), "observed, degraded");
}

TEST(SpeedJudge, AFewSlowSamplesAreNoFault) {
  EXPECT_EQ(endOf(weighed({{"sm_clock_mhz", times(17, 2450, {208, 208, 900})}})), "pass, healthy");
}

TEST(SpeedJudge, WhatIsLowButNotGrossDoesNotFail) {
  EXPECT_EQ(endOf(weighed({{"mma_bf16_tflop_s", times(12, 36.5)}})), "observed, degraded");
  EXPECT_EQ(endOf(weighed({{"read_gb_s", times(48, 161)}}, {{"other_users", 0}})),
            "observed, degraded");
  const CaseResult mapped = weighed({{"mapped_file_gb_s", times(11, 0.1)}});
  EXPECT_EQ(endOf(mapped), "pass, healthy");
  EXPECT_THAT(mapped.advice, testing::ElementsAre(HasSubstr("read its files instead")));
}

TEST(SpeedJudge, AnIdleModelExcusesALowFigureButNoFault) {
  const Fields loaded = {{"other_users", 1}, {"other_work_share", 0.0}};
  EXPECT_EQ(endOf(weighed({{"read_gb_s", times(48, 161)}}, loaded)), "observed, busy");
  EXPECT_EQ(endOf(weighed({{"read_gb_s", times(48, 125)}}, loaded)), "observed, degraded");
  EXPECT_EQ(endOf(weighed({{"read_gb_s", times(48, 60)}}, loaded)), "fail, degraded");
  EXPECT_EQ(endOf(weighed({{"mma_bf16_tflop_s", times(12, 36.5)}}, loaded)), "observed, degraded");
  EXPECT_EQ(endOf(weighed({{"read_gb_s", times(48, 231)}}, loaded)), "pass, healthy");
  EXPECT_EQ(endOf(weighed({{"sm_clock_mhz", times(20, 799)}}, loaded)), "fail, degraded");
}

TEST(SpeedJudge, OtherWorkExcusesWhatItCanExplain) {
  for (const char* const share : {"other_work_share", "other_cpu_share"}) {
    EXPECT_EQ(endOf(weighed({{"sm_clock_mhz", {2450}}}, {{share, 0.5}})), "observed, busy");
    EXPECT_EQ(endOf(weighed({{"read_gb_s", {100}}}, {{share, 0.5}})), "observed, busy");
    EXPECT_EQ(endOf(weighed({{"sm_clock_mhz", {2450}}}, {{share, 0.12}})), "pass, healthy");
    EXPECT_EQ(endOf(weighed({{"read_gb_s", {190}}}, {{share, 0.12}})), "observed, busy");
    EXPECT_EQ(endOf(weighed({{"read_gb_s", {130}}}, {{share, 0.12}})), "observed, degraded");
    EXPECT_EQ(endOf(weighed({{"sm_clock_mhz", {1500}}}, {{share, 0.12}})), "observed, degraded");
  }
}

TEST(SpeedJudge, AnOwnersCapIsNoFaultAndHidesNone) {
  EXPECT_EQ(endOf(weighed({{"read_gb_s", times(48, 190)}}, {{"clock_cap_mhz", 2000}})),
            "observed, degraded");
  EXPECT_EQ(endOf(weighed({{"sm_clock_mhz", times(20, 995)}}, {{"clock_cap_mhz", 1000}})),
            "pass, healthy");
  EXPECT_EQ(endOf(weighed({{"sm_clock_mhz", times(20, 799)}}, {{"clock_cap_mhz", 2200}})),
            "fail, degraded");
}

TEST(SpeedJudge, AProductWithNoBandsIsUnknown) {
  for (const char* const name :
       {"NVIDIA GH200 480GB", "NVIDIA H200 NVL", "NVIDIA H200 MIG 1g.18gb", ""})
    EXPECT_EQ(endOf(weighed({{"sm_clock_mhz", {300}}}, {}, shippedBandsOf(name))),
              "observed, unknown");
}

TEST(SpeedJudge, LeavesWrongOutputAsItIs) {
  CaseResult result = sampleCase("health", "Any", "default");
  result.samples = {{"sm_clock_mhz", {2450}}};
  result.measurements = {{"other_work_share", 0.9}};
  makeFail(result);
  weighSpeed(result, gb10());
  EXPECT_EQ(result.verdict, Verdict::kFail);
}

TEST(TwoModes, NeedAGapAndAQuarterOnEachSide) {
  const std::optional<TwoModes> modes = twoModesOf(times(20, 230, times(12, 70, {150})));
  ASSERT_TRUE(modes);
  EXPECT_EQ(modes->low, 70);
  EXPECT_EQ(modes->high, 230);
  EXPECT_FALSE(twoModesOf(times(40, 230, times(8, 70))));
  EXPECT_FALSE(twoModesOf({1, 2}));
  std::vector<double> slope;
  for (int sample = 0; sample < 48; ++sample) slope.push_back(100 + 3 * sample);
  EXPECT_FALSE(twoModesOf(slope));
}

TEST(Bands, AMistakeInTheFileIsNamed) {
  const Sandbox box;
  const Path file =
      box.write("bands.json", R"({"format_version": 1, "products": {"X": {"usual_clock_mhz": 1,
      "bands": [{"level": "grave", "below": {"a": 1}, "remedy": "r", "source": "s"}]}}})");
  EXPECT_THAT([&] { readBands(file); },
              testing::ThrowsMessage<InputError>(HasSubstr("advice, low or fault")));
}

}  // namespace
}  // namespace gb10
