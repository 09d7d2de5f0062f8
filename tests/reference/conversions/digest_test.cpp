#include <gmock/gmock.h>

#include "fixtures/reference/conversion_digest.h"
#include "kernels/convert/convert_digest.h"
#include "support/error.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

Path goldenFile() { return sourceFolder() / "golden/digests/convert.json"; }

std::vector<uint32_t> outputsOneByOne(const Conversion& form, uint32_t chunk) {
  std::vector<uint32_t> outputs(kChunkSize);
  uint32_t index = chunk * kChunkSize;
  for (uint32_t& output : outputs) {
    output = form.apply(index);
    if (form.packed) output |= form.apply(~index) << laneBits(form.to);
    ++index;
  }
  return outputs;
}

TEST(Digest, GoldenFileIsWhatTheCommandWrites) {
  const Sandbox sandbox;
  sandbox.cts({"digests", "-o", "digests.json"});
  EXPECT_EQ(sandbox.read("digests.json"), readFile(goldenFile()));
}

TEST(Digest, ClosedFormEqualsTheSumOverEveryInput) {
  // Zero, subnormal results, a step of each format, overflow, infinity beside NaN, the last index.
  const std::pair<const char*, uint32_t> samples[] = {{"cvt.rp.bf16.f32", 0x000},
                                                      {"cvt.rna.satfinite.tf32.f32", 0x7F8},
                                                      {"cvt.rn.f16x2.f32", 0x387},
                                                      {"cvt.rn.f16.f32", 0x477},
                                                      {"cvt.rna.tf32.f32", 0x7F7},
                                                      {"cvt.rz.relu.tf32.f32", 0xFF8},
                                                      {"cvt.rn.satfinite.e2m1x2.f32", 0x3FA},
                                                      {"cvt.rp.ue8m0x2.f32", 0x804},
                                                      {"cvt.rn.satfinite.relu.e4m3x2.f32", 0x807},
                                                      {"cvt.rz.satfinite.bf16x2.f32", 0xFFF}};
  for (const auto& [instruction, chunk] : samples) {
    const Conversion& form = conversionNamed(instruction);
    EXPECT_EQ(modelChunkDigest(form, chunk),
              digestOf(chunk * kChunkSize, outputsOneByOne(form, chunk)))
        << instruction;
  }
}

TEST(Digest, WeightsAreOdd) {
  for (uint64_t index = 0; index <= UINT32_MAX; index += 65537) ASSERT_EQ(weightOf(index) % 2, 1U);
}

// A device that is right but for one chunk, whose outputs a test changes.
class SweepReview : public testing::Test {
 protected:
  void spoil(uint32_t chunk) {
    chunk_ = chunk;
    outputs_ = outputsOneByOne(form_, chunk);
  }

  std::vector<uint64_t> sweep() const {
    std::vector<uint64_t> digests;
    for (uint32_t chunk = 0; chunk < kChunkCount; ++chunk) {
      digests.push_back(chunk == chunk_ ? digestOf(chunk * kChunkSize, outputs_)
                                        : modelChunkDigest(form_, chunk));
    }
    return digests;
  }

  OutputReview review(const std::vector<uint64_t>& digests) {
    return reviewSweep(form_, digests, golden_, [&](uint32_t chunk) {
      EXPECT_EQ(chunk, chunk_);
      ++replays_;
      return outputs_;
    });
  }

  const Conversion& form_ = conversionNamed("cvt.rn.satfinite.e4m3x2.f32");
  RangeDigests golden_ = readGoldenDigests(goldenFile(), form_);
  uint32_t chunk_ = kChunkCount;
  std::vector<uint32_t> outputs_;
  int replays_ = 0;
};

TEST_F(SweepReview, PassesARightDeviceWithoutAReplay) {
  EXPECT_EQ(review(sweep()).firstWrong, "");
  EXPECT_EQ(replays_, 0);
}

TEST_F(SweepReview, NamesTheFirstWrongInput) {
  spoil(0x3F8);
  outputs_[0x80000] ^= 1;
  outputs_[0xF0000] ^= 0x100;
  EXPECT_EQ(review(sweep()).firstWrong,
            "cvt.rn.satfinite.e4m3x2.f32 of 0x3f880000 (1.0625) in the lower lane gave 0x39 "
            "(1.125), not 0x38 (1)");
}

TEST_F(SweepReview, FindsOneWrongBitInTheLastUpperLane) {
  spoil(0xFFF);
  outputs_.back() ^= 0x8000;
  EXPECT_THAT(review(sweep()).firstWrong, HasSubstr("of 0x0 (0) in the upper lane gave 0x80"));
}

TEST_F(SweepReview, FindsSwappedLanes) {
  spoil(0x400);
  for (uint32_t& output : outputs_) output = (output >> 8 | output << 8) & 0xFFFF;
  EXPECT_THAT(review(sweep()).firstWrong, HasSubstr("of 0x40000000 (2) in the lower lane"));
}

TEST_F(SweepReview, FindsOutputsThatChangedPlaces) {
  spoil(0x3F8);
  std::swap(outputs_.front(), outputs_.back());
  EXPECT_THAT(review(sweep()).firstWrong, HasSubstr("of 0x3f800000 (1)"));
}

TEST_F(SweepReview, AcceptsAnotherNan) {
  spoil(0xFFC);
  for (uint32_t& output : outputs_) output |= 0x80;
  const OutputReview result = review(sweep());
  EXPECT_EQ(result.firstWrong, "");
  EXPECT_EQ(result.unusual, kChunkSize);
}

TEST_F(SweepReview, FailsAnErrorThatTheReplayDoesNotRepeat) {
  spoil(0x123);
  std::vector<uint64_t> digests = sweep();
  ++digests[chunk_];
  EXPECT_THAT(review(digests).firstWrong,
              HasSubstr("not repeatable on the inputs from 0x12300000"));
}

TEST_F(SweepReview, BlamesAStaleGoldenFileNotTheDevice) {
  ++golden_[5];
  EXPECT_THROW(review(sweep()), InputError);
}

TEST(Digest, RefusesADamagedFile) {
  const Sandbox sandbox;
  const std::pair<const char*, const char*> files[] = {
      {R"({"format_version": 2, "digests": {}})", "format_version"},
      {R"({"format_version": 1, "digests": {}})", "cvt.rn.f16.f32"},
      {R"({"format_version": 1, "digests": {"cvt.rn.f16.f32": ["0x1"]}})", "must hold 8 digests"}};
  for (const auto& [text, cause] : files) {
    const Path path = sandbox.write("digests.json", text);
    EXPECT_THAT([&] { readGoldenDigests(path, conversionNamed("cvt.rn.f16.f32")); },
                testing::ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace gb10
