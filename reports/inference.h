// How the reason of an `observed` case ends.
#pragma once

#include <string_view>

namespace gb10 {

constexpr std::string_view kAgreesWithInference =
    "That was only inferred for this GPU, and it proved right.";
constexpr std::string_view kDiffersFromInference =
    "That was only inferred for this GPU, so this is no failure.";

}  // namespace gb10
