#pragma once

#include "suites/compiler/generator/program.h"

namespace gb10::compiler {

enum class Language { kPtx, kCuda };

/// The same program for a seed on every machine.
Program generateProgram(uint64_t seed, Language language);

}  // namespace gb10::compiler
