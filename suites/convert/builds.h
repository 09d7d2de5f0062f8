// The kernels of kernels/convert/convert.cu: one for each form, in one build for each family of
// forms.
#pragma once

#include <string>

#include "fixtures/probe/build.h"
#include "fixtures/reference/conversion.h"

namespace gb10 {

std::string kernelOf(const Conversion& form);
Build buildOf(const Conversion& form);
/// Its row of the capability table.
std::string featureOf(const Conversion& form);

}  // namespace gb10
