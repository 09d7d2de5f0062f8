#include "support/generation.h"

#include <algorithm>

namespace gb10 {
namespace {

const GpuGeneration& rowOf(int sm) {
  const std::vector<GpuGeneration>& rows = gpuGenerations();
  return *std::find_if(rows.begin(), rows.end() - 1,
                       [&](const GpuGeneration& row) { return row.major >= generationOf(sm); });
}

}  // namespace

const std::vector<GpuGeneration>& gpuGenerations() {
  constexpr unsigned kHopper = kLongInstructions | kHopperBasics;
  constexpr unsigned kBlackwell = kHopper | kBlackwellBasics;
  static const std::vector<GpuGeneration> rows = {
      {5, {"maxwell"}},
      {6, {"pascal"}},
      {7, {"volta", "turing"}, 0x160, kLongInstructions},
      {8, {"ampere"}, 0x160, kLongInstructions},
      {9, {"hopper"}, 0x210, kHopper | kWgmma | kWorkaroundBit},
      // "Blackwell" names no one of these three.
      {10, {}, 0x380, kBlackwell | kTcgen05 | kWorkaroundBit},
      {11, {}, 0x380, kBlackwell | kTcgen05 | kWorkaroundBit},
      {12, {}, 0x380, kBlackwell | kClusterLoadRoutine}};
  return rows;
}

bool hasFeature(int sm, GpuFeature feature) { return (rowOf(sm).features & feature) != 0; }

std::optional<unsigned> parameterBaseOf(int sm) { return rowOf(sm).parameterBase; }

}  // namespace gb10
