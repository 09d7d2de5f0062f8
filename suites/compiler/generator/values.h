#pragma once

#include "suites/compiler/generator/program.h"
#include "support/random.h"

namespace gb10::compiler {

/// The values at which instructions and their folds most often go wrong.
const std::vector<uint64_t>& edgeValues(Kind kind);

/// Often an edge value or near one, and otherwise any.
uint64_t drawValue(Kind kind, Random& random);

Register drawRegister(Kind kind, unsigned threads, Random& random);

/// One instruction alone, on every combination of a few edge operands, and on drawn ones.
Program programOfRow(const Row& row, Random& random);

}  // namespace gb10::compiler
