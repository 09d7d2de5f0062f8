#pragma once

#include <algorithm>
#include <stdexcept>

#include "fixtures/reference/mma/batch.h"
#include "fixtures/reference/mma/instruction_table.h"
#include "fixtures/reference/mma/packing.h"

namespace gb10::mma {

inline constexpr const char* kNvfp4 = "m16n8k64_mxf4nvf4_f32_e2m1_e2m1_ue4m3_vec4";

inline const Instruction& rowNamed(const std::string& name) {
  const auto found = std::ranges::find(allInstructions(), name, &Instruction::name);
  if (found == allInstructions().end()) throw std::out_of_range("no row is named " + name);
  return *found;
}

/// What the kernel would write on a GPU that sums in this way.
inline std::vector<uint32_t> outputOf(const Batch& batch, const Accumulation& accumulation) {
  const Instruction& form = batch.tiles().front().instruction;
  const PackedSizes sizes(form);
  std::vector<uint32_t> output;
  std::vector<uint32_t> words(sizes.input);
  Random random(1);
  // D has the layout of C.
  for (Tile tile : batch.tiles()) {
    tile.c = multiply(tile, accumulation);
    pack(tile, 0, random, words);
    for (int thread = 0; thread < form.threads(); ++thread) {
      const int start = thread * sizes.thread + sizes.a + sizes.b;
      output.insert(output.end(), &words[start], &words[start + sizes.c]);
    }
  }
  return output;
}

}  // namespace gb10::mma
