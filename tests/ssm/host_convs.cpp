// A user's library for the stand-in driver, whose device memory is the host's: one right conv, and
// one for each kind of mistake that the suite claims to find.

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include <unistd.h>

namespace {

constexpr int kErrorInvalidValue = 1;
constexpr int kErrorNotSupported = 801;

enum class Flaw { kNone, kWraps, kWrapsSigned, kReadsAhead, kWritesPadding, kWritesInput, kTanh };

struct Conv {
  float* src;
  const float* weights;
  float* dst;
  uint32_t width, channels, tokens, seqs;
  uint32_t srcToken, srcSeq, weightStride, dstToken, dstSeq, silu;

  int run(Flaw flaw) const {
    for (uint64_t row = 0; row < uint64_t{seqs} * tokens; ++row) {
      for (uint64_t channel = 0; channel < channels; ++channel) {
        compute(flaw, row / tokens, row % tokens, channel);
      }
    }
    if (flaw == Flaw::kWritesPadding && dstToken > channels) dst[channels] = 0;
    if (flaw == Flaw::kWritesInput) src[0] = 100;
    if (flaw == Flaw::kReadsAhead) {
      const volatile float* const end = src + uint64_t{tokens + width - 1} * srcToken;
      static_cast<void>(*end);
    }
    return 0;
  }

  void compute(Flaw flaw, uint64_t seq, uint64_t token, uint64_t channel) const {
    const auto offset = [flaw](uint64_t exact) -> int64_t {
      if (flaw == Flaw::kWraps) return static_cast<uint32_t>(exact);
      return flaw == Flaw::kWrapsSigned ? static_cast<int32_t>(exact) : static_cast<int64_t>(exact);
    };
    float sum = 0;
    for (uint64_t tap = 0; tap < width; ++tap) {
      sum += src[offset(seq * srcSeq + (token + tap) * srcToken + channel)] *
             weights[offset(channel * weightStride + tap)];
    }
    if (silu != 0) {
      sum = flaw == Flaw::kTanh ? sum / 2 * (1 + std::tanh(sum / 2)) : sum / (1 + std::exp(-sum));
    }
    dst[offset(seq * dstSeq + token * dstToken + channel)] = sum;
  }

  int failAtOddWidths() const {
    if (width == 5) std::abort();
    if (width == 7) sleep(60);
    if (width == 9) return kErrorInvalidValue;
    return width == 15 ? kErrorNotSupported : run(Flaw::kNone);
  }
};

}  // namespace

#define EXPORT_CONV(name, call)                                                                   \
  extern "C" int name(float* src, const float* weights, float* dst, uint32_t width,               \
                      uint32_t channels, uint32_t tokens, uint32_t seqs, uint32_t srcToken,       \
                      uint32_t srcSeq, uint32_t weightStride, uint32_t dstToken, uint32_t dstSeq, \
                      uint32_t silu, void*) {                                                     \
    return Conv{src,      weights, dst,          width,    channels, tokens, seqs,                \
                srcToken, srcSeq,  weightStride, dstToken, dstSeq,   silu}                        \
        .call;                                                                                    \
  }

EXPORT_CONV(right, run(Flaw::kNone))
EXPORT_CONV(wraps, run(Flaw::kWraps))
EXPORT_CONV(wraps_signed, run(Flaw::kWrapsSigned))
EXPORT_CONV(reads_ahead, run(Flaw::kReadsAhead))
EXPORT_CONV(writes_padding, run(Flaw::kWritesPadding))
EXPORT_CONV(writes_input, run(Flaw::kWritesInput))
EXPORT_CONV(uses_tanh, run(Flaw::kTanh))
EXPORT_CONV(fails_at_odd_widths, failAtOddWidths())
