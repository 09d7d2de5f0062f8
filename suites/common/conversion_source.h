// The forms of cvt as kernels spell them.
#pragma once

#include <string>

#include "fixtures/reference/conversion.h"

namespace gb10 {

/// Forms that need the same targets.
struct ConversionFamily {
  std::string name;
  std::string feature;
  /// One of them, as golden/instructions names it.
  std::string example;
};

ConversionFamily familyOf(const Conversion& form);

/// Takes the upper input in %1 and the lower in %2, or both in %2 if they are narrower than f32.
/// Leaves the result in %0. All three have 32 bits.
std::string ptxOf(const Conversion& form);

}  // namespace gb10
