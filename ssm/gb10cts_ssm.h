/* The causal depthwise convolution of Mamba and its relatives:
 *
 *   dst[s][t][c] = act(bias[c] + the sum over k < d_conv of src[s][t + k][c] * weights[c][k])
 *
 * Each sequence of src has n_tokens + d_conv - 1 rows: its history, then the new tokens. With
 * GB10CTS_SSM_TOKENS_ONLY it has just the tokens, and the history comes from a state or is zeros.
 * Strides count elements. Sums are in f32. Link with -lgb10cts_ssm; docs/ssm-conv.md has the rest.
 *
 * The calls are asynchronous, safe on several threads, and can be captured in a graph. They take
 * the pointers and streams of the CUDA runtime or of the driver, and return:
 *
 *   cudaSuccess            the work is in the stream, or d_inner, n_tokens or n_seqs is 0;
 *   cudaErrorInvalidValue  nothing was done, and gb10cts_ssm_last_error() names the argument;
 *   anything else          the driver's error. */
#ifndef GB10CTS_SSM_H
#define GB10CTS_SSM_H

#include <driver_types.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { GB10CTS_SSM_F32 = 0, GB10CTS_SSM_BF16 = 1, GB10CTS_SSM_F16 = 2 };

enum {
  GB10CTS_SSM_F32_WEIGHTS = 1, /* The weights and the bias are f32, whatever the type. */
  GB10CTS_SSM_TOKENS_ONLY = 2  /* src holds no history. */
};

/* Start from zeros: a field that is 0 or null is not in use. */
typedef struct gb10cts_ssm_conv_args {
  uint32_t struct_size; /* sizeof(gb10cts_ssm_conv_args), so that later versions can add fields. */
  uint32_t type;        /* Of all the tensors: GB10CTS_SSM_F32, _BF16 or _F16. */
  const void* src;
  const void* weights;
  const void* bias; /* May be null. */
  void* dst;        /* Shares no element with the inputs, but see "In place" below. */
  uint32_t d_conv;
  uint32_t d_inner;
  uint32_t n_tokens;
  uint32_t n_seqs;
  uint64_t src_token_stride;
  uint64_t src_seq_stride;
  uint64_t weights_inner_stride;
  uint64_t dst_token_stride;
  uint64_t dst_seq_stride;
  uint32_t apply_silu;

  /* The first version of the struct ended here, and the library still takes its size. */
  uint32_t flags;
  /* From one channel to the next; 0 means 1. In src, dst and the state alike, either the channels
   * or the tokens must be contiguous. */
  uint64_t src_inner_stride;
  uint64_t dst_inner_stride;

  /* The rest needs GB10CTS_SSM_TOKENS_ONLY. A state is [slot][row][channel], and its first
   * d_conv - 1 rows are the latest inputs, the oldest first. The two states have the same strides,
   * and are either the same memory or apart.
   *
   * In place: dst may then be src, with the same strides, if d_conv is 2, 3 or 4. */
  const void* initial_state; /* Null: the history is zeros. */
  void* final_state;         /* Null: it is not saved. */
  uint64_t state_slot_stride;
  uint64_t state_token_stride;
  uint64_t state_inner_stride;
  uint32_t state_len; /* The rows of a slot; 0 means d_conv - 1. */
  uint32_t n_slots;   /* Needed with slots. */

  /* Arrays on the device, with an entry for each sequence. A sequence that is empty, or has an
   * entry out of range, is skipped: its rows of dst and its state stay as they are. */

  /* Its slot, or -1 for padding. No two may have the same. Null: sequence s has slot s. */
  const int32_t* slots;
  /* 0 if it starts from zeros, whatever its slot holds. Null: all start from initial_state. */
  const uint8_t* has_initial_state;
  /* Packed sequences: n_seqs + 1 entries that never fall. Sequence s has the rows from entry s up
   * to entry s + 1, out of n_tokens in all, and the sequence strides are not used. */
  const int32_t* seq_starts;
  /* Speculation: how many tokens of its previous call were accepted; 1 after a call without
   * speculation. Its history starts at row n_accepted - 1. The final state is that history without
   * its oldest row, then all the new tokens, so state_len must be at least d_conv - 2 + tokens. */
  const int32_t* n_accepted;
} gb10cts_ssm_conv_args;

cudaError_t gb10cts_ssm_conv(const gb10cts_ssm_conv_args* args, cudaStream_t stream);

/* The same for f32 without a bias; src1 is the weights. `gb10-cts run --ssm-library` tests a
 * function with either signature. */
cudaError_t gb10cts_ssm_conv_f32(const float* src0, const float* src1, float* dst, uint32_t d_conv,
                                 uint32_t d_inner, uint32_t n_tokens, uint32_t n_seqs,
                                 uint32_t src0_token_stride, uint32_t src0_seq_stride,
                                 uint32_t src1_inner_stride, uint32_t dst_token_stride,
                                 uint32_t dst_seq_stride, uint32_t apply_silu, cudaStream_t stream);

/* Why this thread's last call failed, or "" if it did not. The text is static. */
const char* gb10cts_ssm_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
