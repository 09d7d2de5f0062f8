#include "suites/common/units/operands.h"

#include <algorithm>

#include "fixtures/reference/instructions/operand_values.h"
#include "kernels/units/units_job.h"

namespace gb10::units {

using compiler::Kind;

void drawOperands(const std::vector<Kind>& kinds, Records& operands, Random& random) {
  const size_t half = operands.sets() / 2;
  size_t pairs = 1;
  for (size_t field = 0; field < std::min<size_t>(2, kinds.size()); ++field)
    pairs *= compiler::edgeValues(kinds[field]).size();
  for (size_t field = 0, period = 1; field < kinds.size(); ++field) {
    const Kind kind = kinds[field];
    const std::vector<uint64_t>& edges = compiler::edgeValues(kind);
    for (size_t set = 0; set < half; ++set) {
      const bool isPaired = field < 2 && set < pairs;
      operands.put(
          set, field,
          isPaired ? edges[set / period % edges.size()] : compiler::drawValue(kind, random));
      operands.put(half + set, field, compiler::drawOrdinaryValue(kind, random));
    }
    period *= edges.size();
  }
}

void addRunsOfEqualSets(Records& operands, Random& random) {
  constexpr size_t kRun = 2 * size_t{kLanes};
  for (size_t first = operands.sets() / 4; first < operands.sets() / 2; first += kRun) {
    for (size_t set = first + 1; set < first + kRun; ++set)
      std::ranges::copy(operands.wordsOfSet(first), operands.wordsOfSet(set).begin());
    const size_t odd = first + random.word() % kRun;
    operands.put(odd, 0, operands.get(odd, 0) ^ uint64_t{1} << random.word() % operands.width(0));
  }
}

std::vector<LaneOperands> warpOf(const Records& operands, size_t set) {
  const size_t stride = operands.words.size() / operands.sets();
  std::vector<LaneOperands> warp;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const size_t word = (set / kLanes * kLanes + lane) * stride;
    warp.push_back({operands.words[word], operands.words[word + 1]});
  }
  return warp;
}

uint64_t withNansOf(uint64_t got, uint64_t expected, const FloatFormat& format, int bits) {
  for (int shift = 0; shift < bits; shift += format.bits()) {
    if (!format.isNan(got >> shift) || !format.isNan(expected >> shift)) continue;
    expected ^= (got ^ expected) & (format.signMask() | format.magnitudeMask()) << shift;
  }
  return expected;
}

Kind kindOf(const FloatFormat& format) {
  if (format == kF64) return Kind::kF64;
  if (format == kF32) return Kind::kF32;
  if (format == kF16) return Kind::kF16x2;
  return format == kBf16 ? Kind::kBf16x2 : Kind::k32;
}

}  // namespace gb10::units
