// The host side of libgb10cts_ssm.so. Nothing here reaches a launch.

#include <set>

#include <gmock/gmock.h>

#include "ssm/gb10cts_ssm.h"
#include "ssm/launches.h"
#include "ssm/validation.h"

namespace gb10 {
namespace {

float* at(uintptr_t address) { return reinterpret_cast<float*>(address); }

constexpr uintptr_t kInput = uintptr_t{1} << 40;
constexpr uintptr_t kWeights = uintptr_t{2} << 40;
constexpr uintptr_t kOutput = uintptr_t{3} << 40;

ConvArgs dense(unsigned width, unsigned channels, unsigned tokens, unsigned seqs) {
  const uint64_t row = channels;
  return {at(kInput),   at(kWeights),
          nullptr,      at(kOutput),
          row,          row * (tokens + width - 1),
          width,        row,
          row * tokens, width,
          channels,     tokens,
          seqs,         0};
}

template <class Change>
std::string kernelAfter(Change change, std::string_view type = "f32") {
  ConvArgs args = dense(4, 128, 19, 2);
  change(args);
  return tunedLaunches(args, type).at(0).kernel;
}

TEST(TunedLaunches, TakeTheFastestPathThatAlignmentAllows) {
  EXPECT_EQ(kernelAfter([](ConvArgs&) {}), "ssm_conv_tile_width4_f32");
  EXPECT_EQ(kernelAfter([](ConvArgs& args) { args = dense(3, 8, 1, 1); }, "f16"),
            "ssm_conv_token_width3_f16");
  EXPECT_EQ(kernelAfter([](ConvArgs& args) { args = dense(5, 8, 12, 1); }),
            "ssm_conv_tile_vector_f32");
  EXPECT_EQ(kernelAfter([](ConvArgs& args) { args.weightStride = 8; }), "ssm_conv_tile_vector_f32");
  EXPECT_EQ(kernelAfter([](ConvArgs& args) { args.weights = at(8); }), "ssm_conv_tile_vector_f32");
  EXPECT_EQ(kernelAfter([](ConvArgs& args) { args.channels = 127; }), "ssm_conv_tile_scalar_f32");
  EXPECT_EQ(kernelAfter([](ConvArgs& args) { args.inputSeqStride += 1; }),
            "ssm_conv_tile_scalar_f32");
  EXPECT_EQ(kernelAfter([](ConvArgs& args) { args.bias = at(4); }), "ssm_conv_tile_scalar_f32");
  EXPECT_EQ(kernelAfter([](ConvArgs& args) { args.seqs = args.outputSeqStride = 1; }),
            "ssm_conv_tile_width4_f32");
}

TEST(TunedLaunches, SplitWhatNoGridHoldsWithoutGapOrOverlap) {
  for (const ConvArgs& whole : {dense(4, 8, 5'000'000, 1), dense(4, 8, 2, 140'000)}) {
    const std::vector<ConvLaunch> launches = tunedLaunches(whole, "f32");
    ASSERT_GT(launches.size(), 1);
    const float* next = at(kOutput);
    for (const ConvLaunch& launch : launches) {
      EXPECT_LE(std::max(launch.grid.y, launch.grid.z), 65535);
      EXPECT_EQ(launch.args.output, next);
      next += uint64_t{8} * launch.args.tokens * launch.args.seqs;
    }
    EXPECT_EQ(next, at(kOutput) + uint64_t{8} * whole.tokens * whole.seqs);
  }
}

TEST(ConvValidation, FindsOverlappingOutputRowsJustWhereThereAreSome) {
  for (unsigned code = 0; code < 3 * 4 * 4 * 12 * 12; ++code) {
    ConvArgs args = dense(1, 1 + code % 3, 1 + code / 3 % 4, 1 + code / 12 % 4);
    args.outputTokenStride = code / 48 % 12;
    args.outputSeqStride = code / 576;
    const Dim3 extent(args.channels, args.tokens, args.seqs);
    std::set<uint64_t> offsets;
    for (uint64_t index = 0; index < extent.count(); ++index) {
      const Dim3 place = extent.place(index);
      offsets.insert(place.x + place.y * args.outputTokenStride + place.z * args.outputSeqStride);
    }
    ASSERT_EQ(whyInvalid(args, 4) != nullptr, offsets.size() < extent.count()) << code;
  }
}

TEST(ConvValidation, TakesInputAndOutputAsColumnsOfOneBuffer) {
  ConvArgs args = dense(4, 128, 9, 1);
  args.inputTokenStride = args.outputTokenStride = 256;
  args.output = at(kInput) + 128;
  EXPECT_STREQ(whyInvalid(args, 4), nullptr);
  args.output = at(kInput) + 127;
  EXPECT_STREQ(whyInvalid(args, 4), "dst overlaps src");
}

template <class Change>
std::string refusalAfter(Change change) {
  gb10cts_ssm_conv_args args{sizeof args, GB10CTS_SSM_F32,
                             at(kInput),  at(kWeights),
                             nullptr,     at(kOutput),
                             4,           8,
                             2,           2,
                             8,           40,
                             4,           8,
                             16,          0};
  change(args);
  EXPECT_EQ(gb10cts_ssm_conv(&args, nullptr), cudaErrorInvalidValue);
  return gb10cts_ssm_last_error();
}

TEST(ConvLibrary, NamesTheArgumentThatItRefuses) {
  EXPECT_EQ(refusalAfter([](auto& args) { args.struct_size = 8; }),
            "struct_size is not this version's");
  EXPECT_EQ(refusalAfter([](auto& args) { args.type = 3; }), "type is unknown");
  EXPECT_EQ(refusalAfter([](auto& args) { args.d_conv = 0; }), "d_conv is 0");
  EXPECT_EQ(refusalAfter([](auto& args) { args.src = nullptr; }), "src is null");
  EXPECT_EQ(refusalAfter([](auto& args) { args.bias = at(2); }), "bias is not aligned to its type");
  EXPECT_EQ(refusalAfter([](auto& args) { args.dst = at(kInput) + 24; }), "dst overlaps src");
  EXPECT_EQ(refusalAfter([](auto& args) { args.dst = at(kWeights) - 1; }), "dst overlaps weights");
  EXPECT_EQ(refusalAfter([](auto& args) { args.dst_token_stride = 7; }),
            "the strides of dst make its rows overlap");
  EXPECT_EQ(refusalAfter([](auto& args) { args.src_seq_stride = -40; }),
            "the strides of src leave the address space");
  EXPECT_EQ(gb10cts_ssm_conv(nullptr, nullptr), cudaErrorInvalidValue);
}

TEST(ConvLibrary, AnEmptyConvSucceedsWithoutPointers) {
  EXPECT_EQ(gb10cts_ssm_conv_f32(nullptr, nullptr, nullptr, 4, 8, 0, 1, 0, 0, 0, 0, 0, 0, nullptr),
            cudaSuccess);
  EXPECT_STREQ(gb10cts_ssm_last_error(), "");
}

}  // namespace
}  // namespace gb10
