// The host side of libgb10cts_ssm.so for a conv with a state. Nothing here reaches a launch.

#include <cstring>

#include <gmock/gmock.h>

#include "ssm/arguments.h"
#include "ssm/launches.h"
#include "ssm/validation.h"

namespace gb10 {
namespace {

using Args = gb10cts_ssm_conv_args;

template <class T = float>
T* region(uintptr_t number, uintptr_t bytes = 0) {
  return reinterpret_cast<T*>((number << 40) + bytes);
}

/// Of 8192 channels, with a cache of 300 slots.
Args served(unsigned tokens, unsigned seqs) {
  constexpr uint64_t kRow = 8192;
  return {.struct_size = sizeof(Args),
          .src = region(1),
          .weights = region(2),
          .dst = region(3),
          .d_conv = 4,
          .d_inner = kRow,
          .n_tokens = tokens,
          .n_seqs = seqs,
          .src_token_stride = kRow,
          .src_seq_stride = kRow * tokens,
          .weights_inner_stride = 4,
          .dst_token_stride = kRow,
          .dst_seq_stride = kRow * tokens,
          .flags = GB10CTS_SSM_TOKENS_ONLY,
          .initial_state = region(4),
          .final_state = region(4),
          .state_slot_stride = 8 * kRow,
          .state_token_stride = kRow,
          .n_slots = 300,
          .slots = region<int32_t>(5)};
}

using Change = void (*)(Args&);

void makeTimeContiguous(Args& args) {
  args.src_token_stride = args.dst_token_stride = 1;
  args.src_inner_stride = args.dst_inner_stride = args.n_tokens;
}

std::string pathAfter(unsigned tokens, unsigned seqs, Change change) {
  Args args = served(tokens, seqs);
  change(args);
  EXPECT_STREQ(whyInvalid(fromPublicArgs(args), 4), nullptr);
  return tunedLaunches(fromPublicArgs(args), "f32").at(0).kernel;
}

TEST(ServingLaunches, TakeAFastPathForWhatServersSend) {
  EXPECT_EQ(pathAfter(1, 256, [](Args&) {}), "ssm_conv_update_rows_width4_f32");
  EXPECT_EQ(pathAfter(1, 256, [](Args& args) { args.dst = region(1); }),
            "ssm_conv_update_rows_width4_f32");
  EXPECT_EQ(pathAfter(1, 256,
                      [](Args& args) {
                        args.state_token_stride = 1;
                        args.state_inner_stride = 3;
                      }),
            "ssm_conv_update_channels_width4_f32");
  EXPECT_EQ(pathAfter(999, 7, [](Args& args) { args.seq_starts = region<int32_t>(6); }),
            "ssm_conv_packed_width4_f32");
  EXPECT_EQ(pathAfter(512, 2, makeTimeContiguous), "ssm_conv_time_even_width4_f32");
  EXPECT_EQ(pathAfter(511, 2, makeTimeContiguous), "ssm_conv_time_ragged_width4_f32");
}

TEST(ServingLaunches, WalkALongSequenceWhoseOutputIsItsInput) {
  EXPECT_EQ(pathAfter(512, 2, [](Args& args) { args.dst = region(1); }),
            "ssm_conv_steps_vector_width4_f32");
}

TEST(ServingLaunches, SplitWhatNoGridHoldsWithoutGapOrOverlap) {
  const std::vector<ConvLaunch> launches =
      tunedLaunches(fromPublicArgs(served(64, 140'000)), "f32");
  ASSERT_EQ(launches.size(), 3);
  unsigned next = 0;
  for (const ConvLaunch& launch : launches) {
    EXPECT_LE(launch.grid.z, 65535);
    EXPECT_EQ(launch.args.originZ, next);
    next += launch.grid.z;
  }
  EXPECT_EQ(next, 140'000);
}

TEST(ServingLaunches, GiveEachSequenceOfAnUpdateABlockAndLeaveFewIdle) {
  for (const unsigned seqs : {1, 64, 65, 257, 5'000'001}) {
    uint64_t covered = 0;
    for (const ConvLaunch& launch : tunedLaunches(fromPublicArgs(served(1, seqs)), "f32")) {
      EXPECT_LE(launch.grid.z, 65535);
      EXPECT_EQ(uint64_t{launch.args.originZ} * launch.grid.x, covered);
      covered += uint64_t{launch.grid.x} * launch.grid.z;
    }
    EXPECT_GE(covered, seqs);
    EXPECT_LE(covered, seqs + seqs / 32);
  }
}

TEST(ServingLibrary, NamesTheArgumentThatItRefuses) {
  const std::pair<Change, const char*> refusals[] = {
      {[](Args& args) { args.flags |= 4; }, "flags has an unknown bit"},
      {[](Args& args) { args.flags = 0; }, "needs GB10CTS_SSM_TOKENS_ONLY"},
      {[](Args& args) { args.struct_size += 8; }, "struct_size"},
      {[](Args& args) { args.n_slots = 0; }, "n_slots is 0"},
      {[](Args& args) { args.n_tokens = 1U << 31; }, "n_tokens is 2^31 or more"},
      {[](Args& args) { args.state_len = 2; }, "state_len is less than d_conv - 1"},
      {[](Args& args) { args.n_accepted = region<int32_t>(6); }, "d_conv - 2 + n_tokens"},
      {[](Args& args) {
         args.n_accepted = region<int32_t>(6);
         args.final_state = nullptr;
       },
       "n_accepted needs initial_state and final_state"},
      {[](Args& args) { args.slots = region<int32_t>(5, 2); }, "slots is not aligned"},
      {[](Args& args) { args.final_state = region(7, 2); }, "final_state is not aligned"},
      {[](Args& args) {
         args.type = GB10CTS_SSM_BF16;
         args.flags |= GB10CTS_SSM_F32_WEIGHTS;
         args.weights = region(2, 2);
       },
       "weights is not aligned"},
      {[](Args& args) { args.src_inner_stride = 2; }, "nor the tokens of src are contiguous"},
      {[](Args& args) { args.state_inner_stride = 2; }, "nor the rows of the state"},
      {[](Args& args) { args.state_slot_stride = 8192; }, "the state make its rows overlap"},
      {[](Args& args) { args.state_slot_stride = -1; }, "the state leave the address space"},
      {[](Args& args) {
         makeTimeContiguous(args);
         args.dst_inner_stride = 2;
       },
       "dst make its rows overlap"},
      {[](Args& args) { args.final_state = region(4, 4); }, "but is not the same"},
      {[](Args& args) { args.final_state = region(1); }, "final_state overlaps src"},
      {[](Args& args) { args.dst = region(4); }, "dst overlaps initial_state"},
      {[](Args& args) {
         args.dst = region(1);
         args.dst_seq_stride *= 2;
       },
       "dst overlaps src"},
      {[](Args& args) {
         args.dst = region(1);
         args.d_conv = args.weights_inner_stride = 5;
       },
       "needs a d_conv of 2, 3 or 4"},
  };
  for (const auto& [change, cause] : refusals) {
    Args args = served(3, 2);
    change(args);
    EXPECT_EQ(gb10cts_ssm_conv(&args, nullptr), cudaErrorInvalidValue) << cause;
    EXPECT_THAT(gb10cts_ssm_last_error(), testing::HasSubstr(cause));
  }
}

TEST(ServingLibrary, ReadsNothingPastTheFirstVersionsFields) {
  static_assert(offsetof(Args, src) == 8 && offsetof(Args, d_conv) == 40 &&
                offsetof(Args, apply_silu) == 96);
  Args args = served(3, 2);
  args.struct_size = 104;
  std::memset(reinterpret_cast<char*>(&args) + 100, 0xFF, sizeof args - 100);
  ASSERT_STREQ(whyUnreadable(&args), nullptr);
  EXPECT_STREQ(whyInvalid(fromPublicArgs(args), 4), nullptr);
  EXPECT_EQ(tunedLaunches(fromPublicArgs(args), "f32").at(0).kernel, "ssm_conv_token_width4_f32");
}

}  // namespace
}  // namespace gb10
