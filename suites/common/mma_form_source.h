#pragma once

#include <string>

#include "fixtures/reference/mma/instruction.h"

namespace gb10::mma {

/// The CUDA source of the instruction's struct, as kernels/mma_operands.cuh takes it.
std::string formSourceOf(const Instruction& instruction);

/// The form of golden/instructions that needs the same targets.
std::string formLike(const Instruction& instruction);

/// The row of the capability table: "mma.sync mxf4nvf4".
std::string featureOf(const Instruction& instruction);

/// The same for instructions of one feature that need the same targets: "mma.sync f64 sm_90".
std::string familyOf(const Instruction& instruction);

}  // namespace gb10::mma
