#pragma once

#include "support/bytes.h"

namespace gb10::blame {

/// Whether two outputs of one size could be the same floats, rounded otherwise. Their types are not
/// known, so each 512 bytes may be any of f16, bf16, f32 and f64 that they look like. An error is
/// held against the median value there too, since a sum of such values may nearly cancel.
bool couldBeRounding(ByteView first, ByteView second);

}  // namespace gb10::blame
