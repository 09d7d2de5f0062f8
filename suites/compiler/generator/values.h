#pragma once

#include "fixtures/reference/instructions/operand_values.h"
#include "suites/compiler/generator/program.h"
#include "support/random.h"

namespace gb10::compiler {

Register drawRegister(Kind kind, unsigned threads, Random& random);

/// One instruction alone, on every combination of a few edge operands, and on drawn ones.
Program programOfRow(const Row& row, Random& random);

}  // namespace gb10::compiler
