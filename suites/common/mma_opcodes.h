#pragma once

#include <vector>

#include "fixtures/probe/build.h"
#include "fixtures/reference/mma/instruction.h"

namespace gb10::mma {

/// The machine instruction that it becomes on Hopper and on a GB10, with its shape and types.
std::vector<Opcode> opcodesOf(const Instruction& instruction);

}  // namespace gb10::mma
