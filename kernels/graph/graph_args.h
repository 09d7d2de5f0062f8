// What the host and the kernels of the suite `graph` must agree on.
#pragma once

namespace gb10::graph {

constexpr unsigned kThreads = 128;

/// One step of a chain: out[i] = in[i ^ kThreads] * kFactor + key. A block thus needs the words of
/// its neighbour, and steps with different keys give different results in each order.
struct Step {
  unsigned long in;
  unsigned long out;
  unsigned key;
  /// How long it waits before it starts, so that work which fails to wait for it comes first.
  unsigned lateMicroseconds;
};

constexpr unsigned kFactor = 0x9E3779B1;

}  // namespace gb10::graph
