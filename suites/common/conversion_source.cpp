#include "suites/common/conversion_source.h"

#include <fmt/format.h>

namespace gb10 {
namespace {

bool isDirected(const Conversion& form) {
  return form.rounding == Rounding::Down || form.rounding == Rounding::Up;
}

int registerBits(const FloatFormat& format, bool packed) {
  return format == kTf32 ? 32 : laneBits(format) * (packed ? 2 : 1);
}

}  // namespace

ConversionFamily familyOf(const Conversion& form) {
  const auto has = [&](const FloatFormat& format) {
    return form.from == format || form.to == format;
  };
  if (has(kUe8m0)) return {"Ue8m0", "cvt (ue8m0)", "cvt.ue8m0x2.f32"};
  if (has(kE2m1)) return {"Fp4", "cvt (FP4)", "cvt.e2m1x2.f32"};
  if (has(kE2m3) || has(kE3m2)) return {"Fp6", "cvt (FP6)", "cvt.e2m3x2.f32"};
  if (has(kE4m3) || has(kE5m2)) return {"Fp8", "cvt (FP8)", "cvt.e4m3x2.f32"};
  if (has(kTf32)) {
    if (form.rounding == Rounding::NearestAway)
      return {"Tf32Rna", "cvt (tf32)", "cvt.rna.tf32.f32"};
    if (form.satfinite) return {"Tf32Satfinite", "cvt (tf32, satfinite)", "cvt.satfinite.tf32.f32"};
    return {"Tf32", "cvt (tf32)", "cvt.tf32.f32"};
  }
  if (!has(kBf16)) return {"F16", "cvt (f16)", "cvt.f16x2.f32"};
  if (has(kF16) || isDirected(form)) return {"Bf16Sm90", "cvt (bf16)", "cvt.bf16.f16"};
  return {"Bf16", "cvt (bf16)", "cvt.bf16x2.f32"};
}

std::string ptxOf(const Conversion& form) {
  const int resultBits = registerBits(form.to, form.packed);
  std::string text = fmt::format(".reg .b{} d; ", resultBits);
  if (form.from == kF32) {
    text += fmt::format("{} d, {}; ", form.instruction(), form.packed ? "%1, %2" : "%2");
  } else {
    text += fmt::format(".reg .b{0} a; cvt.u{0}.u32 a, %2; {1} d, a; ",
                        registerBits(form.from, form.packed), form.instruction());
  }
  // The ISA leaves the bits below a tf32 value open.
  return text + (form.to == kTf32 ? fmt::format("shr.u32 %0, d, {};", kTf32Shift)
                                  : fmt::format("cvt.u32.u{} %0, d;", resultBits));
}

}  // namespace gb10
