#include "suites/convert/builds.h"

#include <algorithm>
#include <cctype>
#include <map>

#include <fmt/format.h>

#include "fixtures/probe/matrix.h"
#include "suites/common/conversion_source.h"

namespace gb10 {
namespace {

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
    const ConversionFamily family = familyOf(form);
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
