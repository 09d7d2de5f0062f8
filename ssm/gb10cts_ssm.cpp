#include "ssm/gb10cts_ssm.h"

#include <new>

#include "ssm/arguments.h"
#include "ssm/embedded_kernels.h"
#include "ssm/validation.h"

namespace gb10 {
namespace {

thread_local const char* lastError = "";

LaunchStatus convolve(const gb10cts_ssm_conv_args* given, CUstream stream) {
  if (const char* cause = whyUnreadable(given)) return {CUDA_ERROR_INVALID_VALUE, cause};
  const std::string_view type = kConvTypeNames[given->type];
  const ConvArgs args = fromPublicArgs(*given);
  if (isEmpty(args)) return {};
  if (const char* cause = whyInvalid(args, elementBytesOf(type))) {
    return {CUDA_ERROR_INVALID_VALUE, cause};
  }
  for (const ConvLaunch& launch : tunedLaunches(args, type)) {
    const LaunchStatus status = launchEmbedded(launch, stream);
    if (status.code != CUDA_SUCCESS) return status;
  }
  return {};
}

}  // namespace
}  // namespace gb10

cudaError_t gb10cts_ssm_conv(const gb10cts_ssm_conv_args* args, cudaStream_t stream) {
  gb10::LaunchStatus status;
  try {
    status = gb10::convolve(args, stream);
  } catch (const std::bad_alloc&) {
    status = {CUDA_ERROR_OUT_OF_MEMORY, "the host is out of memory"};
  }
  gb10::lastError = status.cause;
  // The runtime numbers its errors as the driver does.
  return static_cast<cudaError_t>(status.code);
}

cudaError_t gb10cts_ssm_conv_f32(const float* src0, const float* src1, float* dst, uint32_t d_conv,
                                 uint32_t d_inner, uint32_t n_tokens, uint32_t n_seqs,
                                 uint32_t src0_token_stride, uint32_t src0_seq_stride,
                                 uint32_t src1_inner_stride, uint32_t dst_token_stride,
                                 uint32_t dst_seq_stride, uint32_t apply_silu,
                                 cudaStream_t stream) {
  const gb10cts_ssm_conv_args args{.struct_size = sizeof args,
                                   .type = GB10CTS_SSM_F32,
                                   .src = src0,
                                   .weights = src1,
                                   .dst = dst,
                                   .d_conv = d_conv,
                                   .d_inner = d_inner,
                                   .n_tokens = n_tokens,
                                   .n_seqs = n_seqs,
                                   .src_token_stride = src0_token_stride,
                                   .src_seq_stride = src0_seq_stride,
                                   .weights_inner_stride = src1_inner_stride,
                                   .dst_token_stride = dst_token_stride,
                                   .dst_seq_stride = dst_seq_stride,
                                   .apply_silu = apply_silu};
  return gb10cts_ssm_conv(&args, stream);
}

const char* gb10cts_ssm_last_error(void) { return gb10::lastError; }
