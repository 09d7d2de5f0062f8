#pragma once

#include <string>

#include "fixtures/reference/mma/instruction.h"

namespace gb10::mma {

/// The CUDA source of the instruction's struct, as kernels/mma_operands.cuh takes it.
std::string formSourceOf(const Instruction& instruction);

/// The form of golden/instructions that needs the same targets.
std::string formLike(const Instruction& instruction);

}  // namespace gb10::mma
