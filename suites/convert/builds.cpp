#include "suites/convert/builds.h"

#include <algorithm>
#include <cctype>
#include <map>

#include <fmt/format.h>

#include "fixtures/probe/matrix.h"

namespace gb10 {
namespace {

// Forms that need the same targets.
struct Family {
  std::string name;
  std::string feature;
  /// One of them, as golden/instructions names it.
  std::string example;
};

bool isDirected(const Conversion& form) {
  return form.rounding == Rounding::Down || form.rounding == Rounding::Up;
}

Family familyOf(const Conversion& form) {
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

int registerBits(const FloatFormat& format, bool packed) {
  return format == kTf32 ? 32 : laneBits(format) * (packed ? 2 : 1);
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

std::string upperCase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](char c) { return std::toupper(c); });
  return result;
}

std::string_view operandModeOf(const Conversion& form) {
  if (form.to == kTf32) return "PACK_B";
  if (!form.packed) return "MERGE_C";
  if (form.from.bits() <= 8) return "UNPACK_B";
  if (form.from != kF32) return "UNPACK_B_MERGE_C";
  return form.to.bits() <= 8 ? "PACK_AB_MERGE_C" : "PACK_AB";
}

// The same on Hopper and Blackwell. The final space rules out further modifiers.
std::string opcodeOf(const Conversion& form) {
  // These three have no conversion instruction of their own.
  if (form.rounding == Rounding::NearestAway) return "0xffffe000";
  if (form.to == kF32) return form.from == kF16 ? "HADD2.F32 " : "SHF.L.U32 ";

  const auto name = [](const FloatFormat& format) {
    return format == kUe8m0 ? "E8" : upperCase(format.name);
  };
  const std::string types = name(form.to) + '.' + name(form.from);
  const std::string rounding =
      form.rounding == Rounding::NearestEven ? "" : upperCase(modifierOf(*form.rounding));
  if (!form.packed && !form.relu && !form.satfinite && form.to != kTf32) {
    return fmt::format("F2F.{}{} ", types, rounding);
  }
  return fmt::format("F2FP{}{}.{}.{}{} ", form.satfinite ? ".SATFINITE" : "",
                     form.relu ? ".RELU" : "", types, operandModeOf(form), rounding);
}

std::map<std::string, Build> buildsByFamily() {
  std::map<std::string, Build> builds;
  for (const Conversion& form : allConversions()) {
    const Family family = familyOf(form);
    const Build empty{.file = "convert/convert.cu",
                      .name = family.name,
                      .options = {"-default-device"},
                      .prelude = "#define FORMS",
                      .needs = {family.example}};
    Build& build = builds.try_emplace(family.name, empty).first->second;
    build.prelude +=
        fmt::format(" \\\n  {}({}, \"{{ {} }}\")", form.from == kF32 ? "SWEEP" : "TABLE",
                    kernelOf(form), ptxOf(form));
    build.opcodes.emplace_back(opcodeOf(form), "", kernelOf(form));
  }
  for (auto& [name, build] : builds) build.prelude += '\n';
  return builds;
}

}  // namespace

std::string kernelOf(const Conversion& form) { return 'k' + idPart(form.instruction()); }

Build buildOf(const Conversion& form) {
  static const std::map<std::string, Build> builds = buildsByFamily();
  return builds.at(familyOf(form).name);
}

std::string featureOf(const Conversion& form) { return familyOf(form).feature; }

}  // namespace gb10
