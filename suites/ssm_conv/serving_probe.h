// What the probes of the conv with a state, contiguous time or f32 weights share.
#pragma once

#include "suites/ssm_conv/conv_probe.h"

namespace gb10 {

/// The interface that these probes follow for slots, packing and speculation.
inline const Citation kServingSource = ownReference(
    "https://github.com/vllm-project/vllm/blob/main/vllm/model_executor/layers/mamba/ops/"
    "causal_conv1d.py");

/// The library or the user's function in f32 and bf16, and the tuned kernel in bf16, with a
/// model's epilogue.
Matrix servingKernels(const RunSettings& settings);
/// The first of those alone, for cases that cost more.
Matrix servingLibraries(const RunSettings& settings);

/// Adds the axes `call`, whose values batches.cpp defines, `order` and `state`.
Matrix called(const Matrix& kernels, const std::vector<Value>& calls,
              const std::vector<Value>& orders = {"channels"},
              const std::vector<Value>& states = {"channels"});

/// As convProbe. It drops the cases whose kernels only the library holds, and is not planned for a
/// function with the f32 signature.
ProbeSpec servingProbe(const RunSettings& settings, ProbeSpec spec);
/// The same, and not planned for any function of a user's.
ProbeSpec builtInServingProbe(const RunSettings& settings, ProbeSpec spec);

}  // namespace gb10

#define GB10_SERVING_PROBE(Name, ...) \
  GB10_PROBE(ssm_conv, Name, (servingProbe(settings, __VA_ARGS__)))
#define GB10_BUILT_IN_SERVING_PROBE(Name, ...) \
  GB10_PROBE(ssm_conv, Name, (builtInServingProbe(settings, __VA_ARGS__)))
