#pragma once

#include <string_view>

#include "fixtures/conv/conv_reference.h"

namespace gb10 {

/// Gives the operation the batch that a value of the axis `call` names; "in src" has none. For
/// packed sequences, the shape's tokens are those of the longest, and become those of all.
void addBatch(ConvOperation& operation, std::string_view call);

}  // namespace gb10
