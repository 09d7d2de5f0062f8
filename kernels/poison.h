#pragma once

/// Fills outputs and guard bands. It is a NaN as f32, and so is each half as f16 and as bf16.
/// NVRTC gives it a symbol, so a namespace around it would change the hash of every cubin.
constexpr unsigned kPoison = 0x7FA57FA5;
