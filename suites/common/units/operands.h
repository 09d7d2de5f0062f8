// Tables of operands for instructions whose operands have the kinds of the table of rows.
#pragma once

#include <vector>

#include "fixtures/reference/instructions/row.h"
#include "suites/common/units/records.h"
#include "support/random.h"

namespace gb10::units {

/// Fills the first fields. In half of the sets the first two meet in every pair of edge values, and
/// then stay near edges. The other half is ordinary, for a defect that needs particular bits.
void drawOperands(const std::vector<compiler::Kind>& kinds, Records& operands, Random& random);

/// Gives some runs of sets equal operands, or equal but for one bit. On others, a vote or a match
/// nearly always gives the same.
void addRunsOfEqualSets(Records& operands, Random& random);

/// What the lanes of a set's warp hold in their first two words, in a step that starts a tile.
std::vector<LaneOperands> warpOf(const Records& operands, size_t set);

/// Takes `expected`, except for each of its NaNs where `got` has one too: their bits are open.
uint64_t withNansOf(uint64_t got, uint64_t expected, const FloatFormat& format, int bits);

/// The kind that holds one number of the format, or two of 16 bits.
compiler::Kind kindOf(const FloatFormat& format);

}  // namespace gb10::units
