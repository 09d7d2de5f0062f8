// Between the public struct and what the kernels take.
#pragma once

#include <cstddef>
#include <string_view>

#include "kernels/ssm_conv/ssm_conv_args.h"
#include "ssm/gb10cts_ssm.h"

namespace gb10 {

/// In the order of GB10CTS_SSM_F32, _BF16 and _F16.
constexpr std::string_view kConvTypeNames[] = {"f32", "bf16", "f16"};

/// The first version's struct ended in padding where `flags` is now.
constexpr uint32_t kFirstConvArgsSize = offsetof(gb10cts_ssm_conv_args, src_inner_stride);
static_assert(kFirstConvArgsSize == 104);

/// What is wrong with the struct's size, type or flags. Null if nothing is.
const char* whyUnreadable(const gb10cts_ssm_conv_args* given);

/// Reads no more than `struct_size` allows, and fills in what a zero stands for.
ConvArgs fromPublicArgs(const gb10cts_ssm_conv_args& given);
gb10cts_ssm_conv_args toPublicArgs(const ConvArgs& args, std::string_view type);

}  // namespace gb10
