// A program in a few short lines, for people and for golden/errata.json.
#pragma once

#include <string>

#include "suites/compiler/generator/program.h"

namespace gb10::compiler {

/// Such as {"input r0 0x7fffffff", "add.u32 r0 r0 0x1", "output r0"}. It has the inputs of one
/// thread.
std::vector<std::string> listingOf(const Program& program, unsigned thread);

/// An input that is listed holds for the first thread and every other one after it. The rest are
/// drawn, always alike. Throws InputError.
Program readListing(const std::vector<std::string>& lines);

}  // namespace gb10::compiler
