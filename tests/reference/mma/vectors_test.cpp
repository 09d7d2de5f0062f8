// The CPU model against results of real GPUs. docs/tensor-cores.md says where they come from.
#include <cstring>

#include <gtest/gtest.h>

#include "fixtures/reference/mma/model.h"
#include "support/files.h"

namespace gb10::mma {
namespace {

class Records {
 public:
  explicit Records(const std::string& name) : file_(Path(GB10_CTS_VECTORS_DIR) / name) {}

  bool atEnd() const { return offset_ == file_.bytes().size(); }

  uint64_t next(const Type& type) {
    const size_t bytes = (type.bits + 7) / 8;
    if (offset_ + bytes > file_.bytes().size()) throw std::out_of_range("a record is cut short");
    uint64_t value = 0;
    std::memcpy(&value, file_.bytes().data() + offset_, bytes);
    offset_ += bytes;
    return value & type.mask();
  }

  Matrix next(const Type& type, int rows, int columns) {
    Matrix matrix(rows, columns);
    for (uint64_t& element : matrix.elements()) element = next(type);
    return matrix;
  }

 private:
  MappedFile file_;
  size_t offset_ = 0;
};

class Vectors : public testing::Test {
 protected:
  void SetUp() override {
    if (Path(GB10_CTS_VECTORS_DIR).empty()) GTEST_SKIP() << "GB10_CTS_VECTORS_DIR is not set";
  }
};

/// The first output of an instruction whose first rows are `a` and `b`.
uint64_t dot(Instruction instruction, const Matrix& a, const Matrix& b, uint64_t c,
             Generation generation) {
  const Accumulation accumulation = accumulationOf(instruction, generation);
  instruction.m = instruction.n = 1;
  Tile tile(instruction);
  tile.a = a;
  tile.b = b;
  tile.c(0, 0) = c;
  return multiply(tile, accumulation)(0, 0);
}

/// A record is a, b, c, d with an f32 accumulator and, for some types, d with one of f16.
void expectDotProducts(const std::string& name, Generation generation, const Type& type, int k) {
  SCOPED_TRACE(name);
  const Instruction toF32{.k = k, .a = type, .b = type};
  const Instruction toF16{.k = k, .a = type, .b = type, .accumulator = f16};
  // Hopper's FP8 results in f32 were made by wgmma, which was not given c.
  const bool byWarpgroup = generation == Generation::kHopper && type.bits == 8;
  const Instruction warpgroup{.m = 64, .k = k, .a = type, .b = type};
  Records records("khattak-mikaitis/" + name + ".bin");
  int count = 0;
  for (; !records.atEnd(); ++count) {
    const Matrix a = records.next(type, 1, k);
    const Matrix b = records.next(type, 1, k);
    const uint64_t c = records.next(f32);
    ASSERT_EQ(byWarpgroup ? dot(warpgroup, a, b, 0, generation) : dot(toF32, a, b, c, generation),
              records.next(f32))
        << "record " << count;
    if (type == bf16 || type == tf32) continue;
    ASSERT_EQ(dot(toF16, a, b, encode(kF16, f32.valueOf(c)), generation),
              encode(kF16, f32.valueOf(records.next(f32))))
        << "record " << count << " in f16";
  }
  EXPECT_EQ(count, 5000);
}

void expectDotProducts(const std::string& gpu, Generation generation) {
  expectDotProducts(gpu + "_tf32", generation, tf32, 4);
  expectDotProducts(gpu + "_fp16", generation, f16, 16);
  expectDotProducts(gpu + "_bf16", generation, bf16, 16);
  expectDotProducts(gpu + "_e4m3", generation, e4m3, 32);
  expectDotProducts(gpu + "_e5m2", generation, e5m2, 32);
}

TEST_F(Vectors, ModelMatchesH100) { expectDotProducts("H100", Generation::kHopper); }

TEST_F(Vectors, ModelMatchesB200) { expectDotProducts("B200", Generation::kDatacenterBlackwell); }

/// 16 steps, side by side along K.
std::vector<Tile> readPlainChain(Records& records, const Instruction& instruction) {
  std::vector<Tile> steps(16, Tile(instruction));
  for (const auto& [matrix, type] :
       {std::pair(&Tile::a, instruction.a), {&Tile::b, instruction.b}}) {
    for (int row = 0; row < (steps[0].*matrix).rows(); ++row) {
      for (Tile& step : steps) {
        for (int k = 0; k < instruction.k; ++k) (step.*matrix)(row, k) = records.next(type);
      }
    }
  }
  return steps;
}

/// 8 steps, one after the other in each operand.
std::vector<Tile> readScaledChain(Records& records, const Instruction& instruction) {
  std::vector<Tile> steps(8, Tile(instruction));
  for (Tile& step : steps) step.a = records.next(instruction.a, 16, instruction.k);
  for (Tile& step : steps) step.b = records.next(instruction.b, 8, instruction.k);
  for (Tile& step : steps) step.scaleA = records.next(instruction.scale, 16, instruction.scales);
  for (Tile& step : steps) {
    for (int block = 0; block < instruction.scales; ++block) {
      for (int n = 0; n < 8; ++n) step.scaleB(n, block) = records.next(instruction.scale);
    }
  }
  return steps;
}

/// A record is a chain of instructions, its first C and its last D.
void expectChains(const std::string& name, const Instruction& instruction) {
  SCOPED_TRACE(name);
  Records records("sm120-rtx5070ti/" + name + ".bin");
  const auto readChain = instruction.scales > 0 ? readScaledChain : readPlainChain;
  int count = 0;
  for (; !records.atEnd(); ++count) {
    std::vector<Tile> steps = readChain(records, instruction);
    Matrix sum = records.next(instruction.accumulator, 16, 8);
    for (Tile& step : steps) {
      step.c = sum;
      sum = multiply(step, accumulationOf(instruction, Generation::kSm12x));
    }
    ASSERT_EQ(sum.elements(), records.next(instruction.accumulator, 16, 8).elements())
        << "record " << count;
  }
  EXPECT_EQ(count, instruction.scales > 0 ? 64 : 48);
}

// These records have random bits in the padding of e2m1, which the hardware reads as e2m3's.
constexpr Type kUnpaddedE2m1 = e2m3;

TEST_F(Vectors, ModelMatchesSm120) {
  expectChains("m16n8k8.f32.tf32.tf32.f32", {.k = 8, .a = tf32, .b = tf32});
  expectChains("m16n8k16.f32.f16.f16.f32", {.k = 16, .a = f16, .b = f16});
  expectChains("m16n8k16.f16.f16.f16.f16", {.k = 16, .a = f16, .b = f16, .accumulator = f16});
  expectChains("m16n8k16.f32.bf16.bf16.f32", {.k = 16, .a = bf16, .b = bf16});
  expectChains("m16n8k32.f32.e4m3.e4m3.f32", {.k = 32, .a = e4m3, .b = e4m3});
  expectChains("m16n8k32.f32.e4m3.e5m2.f32", {.k = 32, .a = e4m3, .b = e5m2});
  expectChains("m16n8k32.f16.e4m3.e4m3.f16", {.k = 32, .a = e4m3, .b = e4m3, .accumulator = f16});
  expectChains("m16n8k32.f8f6f4.f32.e5m2.e5m2.f32",
               {.k = 32, .a = e5m2, .b = e5m2, .kind = "f8f6f4"});
  expectChains("m16n8k32.f8f6f4.f32.e3m2.e2m3.f32",
               {.k = 32, .a = e3m2, .b = e2m3, .kind = "f8f6f4"});
  expectChains("m16n8k32.f8f6f4.f32.e2m1.e2m1.f32",
               {.k = 32, .a = kUnpaddedE2m1, .b = kUnpaddedE2m1, .kind = "f8f6f4"});
}

TEST_F(Vectors, ModelMatchesSm120WithBlockScales) {
  const auto bytes = [](const Type& a, const Type& b) {
    return Instruction{.k = 32, .a = a, .b = b, .kind = "mxf8f6f4", .scales = 1, .scale = ue8m0};
  };
  const auto nibbles = [](int scales, const Type& scale) {
    return Instruction{.k = 64, .a = e2m1Packed, .b = e2m1Packed, .scales = scales, .scale = scale};
  };
  expectChains("m16n8k32.mxf8f6f4.1x.f32.e4m3.e4m3.f32.ue8m0", bytes(e4m3, e4m3));
  expectChains("m16n8k32.mxf8f6f4.1x.f32.e3m2.e2m1.f32.ue8m0", bytes(e3m2, kUnpaddedE2m1));
  expectChains("m16n8k64.mxf4nvf4.2x.f32.e2m1.e2m1.f32.ue8m0", nibbles(2, ue8m0));
  expectChains("m16n8k64.mxf4nvf4.4x.f32.e2m1.e2m1.f32.ue4m3", nibbles(4, ue4m3));
}

}  // namespace
}  // namespace gb10::mma
