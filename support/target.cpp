#include "support/target.h"

#include <fmt/core.h>

#include "support/error.h"
#include "support/text.h"

namespace gb10 {
namespace {

std::string_view letter(Target::Suffix suffix) {
  switch (suffix) {
    case Target::Suffix::kFamily: return "f";
    case Target::Suffix::kArchitecture: return "a";
    default: return "";
  }
}

}  // namespace

Target Target::parse(std::string_view text) {
  const auto fail = [&](std::string_view cause) {
    throw InputError(fmt::format("'{}' is not a target: {}", shortened(text, 40), cause));
  };
  std::string digits = lowerCase(trimmed(text));
  for (const std::string_view prefix : {"compute_", "sm_", "sm"}) {
    if (digits.starts_with(prefix)) {
      digits.erase(0, prefix.size());
      break;
    }
  }
  Target target;
  if (digits.ends_with('a') || digits.ends_with('f')) {
    target.suffix = digits.back() == 'a' ? Suffix::kArchitecture : Suffix::kFamily;
    digits.pop_back();
  }
  if (digits.size() > 2 && digits[digits.size() - 2] == '.') digits.erase(digits.size() - 2, 1);
  if (digits.size() < 2 || digits.size() > 3 || digits.front() == '0' ||
      digits.find_first_not_of("0123456789") != std::string::npos) {
    fail("write one like sm_121a, sm_120f or sm_90");
  }
  target.sm = std::stoi(digits);
  if (target.sm < 20 || target.sm > 255) fail("the number must be from 20 to 255");
  if (target.suffix == Suffix::kArchitecture && !target.has(kHopperBasics)) {
    fail("the suffix 'a' starts with sm_90");
  }
  if (target.suffix == Suffix::kFamily && !target.has(kBlackwellBasics)) {
    fail("the suffix 'f' starts with sm_100");
  }
  return target;
}

Target Target::nativeTo(int deviceSm) {
  return {deviceSm, hasFeature(deviceSm, kHopperBasics) ? Suffix::kArchitecture : Suffix::kNone};
}

std::string Target::name() const { return fmt::format("sm_{}{}", sm, letter(suffix)); }

std::string Target::ptxName() const { return fmt::format("compute_{}{}", sm, letter(suffix)); }

std::string Target::capability() const { return fmt::format("{}.{}", generation(), sm % 10); }

bool Target::provides(Target required) const {
  switch (required.suffix) {
    case Suffix::kArchitecture: return *this == required;
    case Suffix::kFamily:
      return suffix != Suffix::kNone && generation() == required.generation() && sm >= required.sm;
    default: return sm >= required.sm;
  }
}

std::optional<std::string> whyPtxIsRefused(Target image, int deviceSm) {
  const Target device = Target::nativeTo(deviceSm);
  if (device.provides(image)) return std::nullopt;
  switch (image.suffix) {
    case Target::Suffix::kArchitecture:
      return fmt::format("the suffix 'a' binds it to compute capability {} exactly, not {}",
                         image.capability(), device.capability());
    case Target::Suffix::kFamily:
      return fmt::format("the suffix 'f' binds it to {} and later {}.x devices, not {}",
                         image.capability(), image.generation(), device.capability());
    default:
      return fmt::format("it needs compute capability {} or later, not {}", image.capability(),
                         device.capability());
  }
}

std::optional<std::string> whyCubinIsRefused(Target image, int deviceSm) {
  if (image.generation() != generationOf(deviceSm)) {
    return fmt::format("machine code for {}.x does not run on another generation ({})",
                       image.generation(), Target{deviceSm}.capability());
  }
  return whyPtxIsRefused(image, deviceSm);
}

}  // namespace gb10
