// The host's fragment layouts against those of CuTe, which are NVIDIA's own.
#include <gtest/gtest.h>

#ifndef GB10_CTS_HAS_CUTE

TEST(Cute, HasTheSameLayouts) { GTEST_SKIP() << "GB10_CTS_CUTLASS_DIR is not set"; }

#else

#include <cute/atom/mma_traits_sm120.hpp>
#include <cute/atom/mma_traits_sm120_sparse.hpp>
#include <cute/atom/mma_traits_sm89.hpp>
#include <cute/atom/mma_traits_sm90.hpp>

#include "fixtures/reference/mma/layout.h"

namespace gb10::mma {
namespace {

struct Mode {
  int size;
  int stride;
};

/// A CuTe layout as plain numbers: to evaluate it as a template takes seconds to compile.
struct Modes {
  template <class Shape, class Stride>
  Modes(Shape shape, Stride stride) {
    add(shape, stride);
  }
  template <auto kSize, auto kStride>
  void add(cute::C<kSize>, cute::C<kStride>) {
    modes.push_back({kSize, kStride});
    size *= kSize;
  }
  template <class... Sizes, class... Strides>
  void add(cute::tuple<Sizes...>, cute::tuple<Strides...>) {
    (add(Sizes{}, Strides{}), ...);
  }

  int size = 1;
  std::vector<Mode> modes;
};

/// Says which element of a matrix of `rows` each value of each thread is.
class Fragment {
 public:
  template <class Shape, class Stride>
  Fragment(cute::Layout<Shape, Stride>, int rows) : layout_(Shape{}, Stride{}), rows_(rows) {}

  int size() const { return layout_.size; }

  std::pair<int, int> at(int thread, int value) const {
    int index = value * 32 + thread;
    EXPECT_LT(index, size());
    int element = 0;
    for (const Mode& mode : layout_.modes) {
      element += index % mode.size * mode.stride;
      index /= mode.size;
    }
    return {element % rows_, element / rows_};
  }

 private:
  Modes layout_;
  int rows_;
};

/// CuTe counts the zeros of a sparse A too, so one of our `columns` may be `width` of its.
template <class SlotOf>
void expectSame(const Fragment& fragment, int rows, int columns, int width, int bits,
                SlotOf slotOf) {
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Slot slot = slotOf(row, column);
      ASSERT_EQ(fragment.at(slot.thread, slot.bit / bits * width), std::pair(row, column * width));
    }
  }
}

void expectMatrices(const Instruction& form, const Fragment& a, const Fragment& b,
                    const Fragment& c) {
  SCOPED_TRACE(form.name());
  EXPECT_EQ(a.size(), form.m * form.k);
  EXPECT_EQ(b.size(), form.n * form.k);
  expectSame(a, form.m, form.products(), form.k / form.products(), form.a.bits,
             [&](int row, int index) { return slotOfA(form, row, index); });
  expectSame(b, form.n, form.k, 1, form.b.bits,
             [&](int column, int k) { return slotOfB(form, column, k); });
  expectSame(c, form.m, form.n, 1, form.accumulator.bits,
             [&](int row, int column) { return slotOfC(form, row, column); });
}

void expectMetadata(const Instruction& form, const Fragment& metadata) {
  SCOPED_TRACE(form.name() + ", metadata");
  expectSame(metadata, form.m, form.chunks(), form.chunkWidth(), 4,
             [&](int row, int chunk) { return slotOfMetadata(form, {}, row, chunk); });
}

/// CuTe gives a scale to all the threads that some selector could choose.
void expectScales(const Instruction& form, const Fragment& a, const Fragment& b) {
  SCOPED_TRACE(form.name() + ", scales");
  const int width = form.k / form.scales;
  for (int thread = 0; thread < 4; ++thread) {
    const Selectors selectors{.threadA = thread % 2, .threadB = thread};
    expectSame(a, form.m, form.scales, width, 8,
               [&](int row, int block) { return slotOfScaleA(selectors, row, block); });
    expectSame(b, form.n, form.scales, width, 8,
               [&](int column, int block) { return slotOfScaleB(selectors, column, block); });
  }
}

template <class Operation>
void expectLike(const Instruction& form) {
  using Traits = cute::MMA_Traits<Operation>;
  expectMatrices(form, {typename Traits::ALayout{}, form.m}, {typename Traits::BLayout{}, form.n},
                 {typename Traits::CLayout{}, form.m});
  if constexpr (requires { typename Traits::ELayout; }) {
    expectMetadata(form, {typename Traits::ELayout{}, form.m});
  }
  if constexpr (requires { typename Traits::SFALayout; }) {
    expectScales(form, {typename Traits::SFALayout{}, form.m},
                 {typename Traits::SFBLayout{}, form.n});
  }
}

Instruction dense(int k, const Type& type, const Type& accumulator = f32, int m = 16) {
  return {.m = m, .k = k, .a = type, .b = type, .accumulator = accumulator};
}

Instruction sparse(Instruction form) {
  form.sparsity = Sparsity::kOrdered;
  return form;
}

Instruction scaled(Instruction form, int scales) {
  form.scales = scales;
  return form;
}

TEST(Cute, HasTheSameLayouts) {
  expectLike<cute::SM80_8x8x4_F64F64F64F64_TN>(dense(4, f64, f64, 8));
  expectLike<cute::SM90_16x8x4_F64F64F64F64_TN>(dense(4, f64, f64));
  expectLike<cute::SM90_16x8x8_F64F64F64F64_TN>(dense(8, f64, f64));
  expectLike<cute::SM90_16x8x16_F64F64F64F64_TN>(dense(16, f64, f64));
  expectLike<cute::SM80_16x8x4_F32TF32TF32F32_TN>(dense(4, tf32));
  expectLike<cute::SM80_16x8x8_F32TF32TF32F32_TN>(dense(8, tf32));
  expectLike<cute::SM80_16x8x8_F16F16F16F16_TN>(dense(8, f16, f16));
  expectLike<cute::SM80_16x8x16_F32BF16BF16F32_TN>(dense(16, bf16));
  expectLike<cute::SM80_8x8x16_S32S8S8S32_TN>(dense(16, s8, s32, 8));
  expectLike<cute::SM80_16x8x16_S32S8S8S32_TN>(dense(16, s8, s32));
  expectLike<cute::SM80_16x8x64_S32S4S4S32_TN>(dense(64, s4, s32));
  expectLike<cute::SM89_16x8x32_F16E4M3E4M3F16_TN>(dense(32, e4m3, f16));
}

TEST(Cute, HasTheSameLayoutsForSm12x) {
  namespace scaling = cute::SM120::BLOCKSCALED;
  using Fp4 = cute::float_e2m1_t;
  using E8 = cute::float_ue8m0_t;
  using E4 = cute::float_ue4m3_t;
  expectLike<cute::SM120_16x8x32_TN<Fp4, Fp4, float> >(dense(32, e2m1));
  expectLike<scaling::SM120_16x8x32_TN_VS<Fp4, Fp4, float, E8, 32> >(scaled(dense(32, e2m1), 1));
  expectLike<scaling::SM120_16x8x64_TN_VS<Fp4, Fp4, float, E8, 32> >(
      scaled(dense(64, e2m1Packed), 2));
  expectLike<scaling::SM120_16x8x64_TN_VS<Fp4, Fp4, float, E4, 16> >(
      scaled(dense(64, e2m1Packed), 4));

  expectLike<cute::SM120::SPARSE::SM120_SPARSE_16x8x64_TN<Fp4, Fp4, float> >(
      sparse(dense(64, e2m1)));
  expectLike<scaling::SPARSE::SM120_SPARSE_16x8x64_TN_VS<Fp4, Fp4, float, E8, 64> >(
      sparse(scaled(dense(64, e2m1), 1)));
  expectLike<scaling::SPARSE::SM120_SPARSE_16x8x128_TN_VS<Fp4, Fp4, float, E8, 64> >(
      sparse(scaled(dense(128, e2m1Packed), 2)));
  expectLike<scaling::SPARSE::SM120_SPARSE_16x8x128_TN_VS<Fp4, Fp4, float, E4, 32> >(
      sparse(scaled(dense(128, e2m1Packed), 4)));
}

}  // namespace
}  // namespace gb10::mma

#endif
