#pragma once

#include <string>
#include <vector>

#include "tools/targets/ptx_opcode.h"

namespace gb10 {

/// Operand lists that may fit an opcode, the plainest first, in the registers of kernelAround.
/// They are guesses: only an assembler that takes one shows that it fits.
std::vector<std::string> operandGuesses(const PtxOpcode& opcode);

}  // namespace gb10
