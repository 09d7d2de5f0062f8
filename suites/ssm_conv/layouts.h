#pragma once

#include "fixtures/conv/conv_layout.h"
#include "reports/value.h"

namespace gb10 {

/// Ways to pad, stride and misalign the tensors.
std::vector<Value> layoutNames();
/// The same for the state.
std::vector<Value> stateLayoutNames();
ConvLayout namedLayout(ConvLayout dense, std::string_view name);

/// A stride is "weights", or "input", "output" or "state" and then "token", "channel" or "seq".
ConvLayout layoutWithStride(ConvLayout dense, std::string_view name, uint64_t stride);
/// How many rows or sequences that stride parts.
uint64_t extentAlong(ConvLayout layout, std::string_view name);

}  // namespace gb10
