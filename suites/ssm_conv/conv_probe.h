// What the conv's probes share: their axes, and the rest of their declarations.
#pragma once

#include "suites/ssm_conv/conv_case.h"

namespace gb10 {

/// The operation's definition.
inline const Citation kConvSource = ownReference("https://github.com/Dao-AILab/causal-conv1d");

/// The kernels that a run tests, on the axes `kernel` and `type`: "plain" and "tuned" as NVRTC
/// builds them and the installed "library", or else the user's function, in the types that it
/// takes.
Matrix convKernels(const RunSettings& settings,
                   const std::vector<Value>& types = {"f32", "bf16", "f16"});
/// The same with the library in f32 alone, since it holds the tuned kernel.
Matrix kernelsOnce(const RunSettings& settings,
                   const std::vector<Value>& types = {"f32", "bf16", "f16"});

/// Adds the axes `bias` and `silu`. A function with the f32 signature has no bias.
Matrix withEpilogues(const RunSettings& settings, const Matrix& kernels);
/// The same with both on, as models have them.
Matrix withModelEpilogue(const RunSettings& settings, const Matrix& kernels);
/// The same on random values, and with both off on integers, where the output must be exact.
Matrix roundedAndExact(const RunSettings& settings, const Matrix& kernels);

Matrix sized(const Matrix& matrix, const std::vector<Value>& widths,
             const std::vector<Value>& channels, const std::vector<Value>& tokens,
             const std::vector<Value>& seqs);

/// Of an output, from its index.
std::string describePlace(const ConvShape& shape, size_t index);

/// One conv on tensors without padding.
void checkConvShape(Case& test);
/// With the padding or misalignment that the axis `layout` names.
void checkLayout(Case& test);
/// With every tensor at an unmapped page, on the side that the axis `edge` names.
void checkPageEdge(Case& test);

/// Completes a spec that has its `about`, `source`, `matrix` and `run`.
ProbeSpec convProbe(const RunSettings& settings, ProbeSpec spec);

}  // namespace gb10

#define GB10_CONV_PROBE(Name, ...) GB10_PROBE(ssm_conv, Name, (convProbe(settings, __VA_ARGS__)))
