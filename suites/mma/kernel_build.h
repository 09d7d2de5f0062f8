#pragma once

#include <string>

#include "fixtures/probe/build.h"
#include "fixtures/reference/mma/instruction.h"

namespace gb10::mma {

/// The instructions of a family share a build: to start the compiler or the disassembler takes
/// longer than a kernel does.
const Build& buildOf(const Instruction& instruction);

std::string kernelOf(const Instruction& instruction);

}  // namespace gb10::mma
