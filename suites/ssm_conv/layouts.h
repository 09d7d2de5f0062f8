#pragma once

#include "fixtures/conv/conv_layout.h"
#include "reports/value.h"

namespace gb10 {

/// Ways to pad, stride and misalign the tensors.
std::vector<Value> layoutNames();
ConvLayout namedLayout(const ConvOperation& operation, std::string_view name);

/// Without padding, but for one stride: "input token", "input seq", "weights", "output token" or
/// "output seq".
ConvLayout layoutWithStride(const ConvOperation& operation, std::string_view name, uint64_t stride);

}  // namespace gb10
