#pragma once

#include <string>

#include "suites/user/blame/ptx_source.h"

namespace gb10::blame {

/// The id of the erratum of ptxas whose trigger the kernel meets best, or nothing. A trigger is met
/// by instructions that pass values to one another.
std::string resembledErratum(const PtxSource& source);

}  // namespace gb10::blame
