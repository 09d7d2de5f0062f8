// Operands for the instructions that combine the registers of several threads.
#pragma once

#include <span>
#include <string_view>

#include "fixtures/reference/lane_ops.h"
#include "support/random.h"

namespace gb10 {

/// Splits each warp into groups: "all", "halves", "alternate" or "scattered".
void assignMembers(std::span<LaneOperands> threads, unsigned block, std::string_view grouping,
                   Random& random);

/// Random values nearly always give the same vote or match, so the blocks take turns at this many
/// patterns, each of which is laid over runs of `run` threads.
constexpr unsigned kLanePatterns = 5;
using LaneFill = void (*)(std::span<LaneOperands> threads, unsigned block, unsigned run,
                          Random& random);

/// None true, all true, one true, one false, and a mix.
void fillTruths(std::span<LaneOperands> threads, unsigned block, unsigned run, Random& random);
/// All equal, one that differs in a bit of `a`, or of `b`, a few bits apart, and unrelated.
void fillNearlyEqual(std::span<LaneOperands> threads, unsigned block, unsigned run, Random& random);
/// Zeros of both signs, NaN alone, numbers among NaN, negative numbers, and any bits.
void fillFloats(std::span<LaneOperands> threads, unsigned block, unsigned run, Random& random);

}  // namespace gb10
