#pragma once

#include "kernels/ssm_conv/ssm_conv_args.h"

namespace gb10 {

/// What is wrong with the arguments of a conv that is not empty, in the words of gb10cts_ssm.h.
/// Null if nothing is. Whether the memory exists is not known here.
const char* whyInvalid(const ConvArgs& args, unsigned elementBytes);

}  // namespace gb10
