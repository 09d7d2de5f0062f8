// The host's side of kernels/async.cuh, for the cluster, tma and tcgen05 suites.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fixtures/probe/case.h"
#include "kernels/async_args.h"

namespace gb10 {

/// Dynamic shared memory of a case that has no `smem` axis.
constexpr unsigned kUsualSharedBytes = 16384;

/// A grid of `groups` clusters, or of blocks if there is no `cluster` axis. It reads the axes
/// `block`, `cluster` and `smem`, and resolves "max" on the last. The case is unsupported if the
/// driver says that it has no room for such large blocks.
LaunchShape windowShape(Case& test, const Kernel& kernel, unsigned groups);

/// What cuOccupancyMaxPotentialClusterSize says of the shape. It configures the kernel.
unsigned largestCluster(Case& test, const Kernel& kernel, LaunchShape shape);

inline std::span<uint8_t> bytesIn(std::vector<uint32_t>& words) {
  return {reinterpret_cast<uint8_t*>(words.data()), words.size() * 4};
}

/// The window of every block of a launch, as the host expects or provides it.
struct Windows {
  /// All poison.
  explicit Windows(const LaunchShape& shape);

  std::span<uint8_t> of(size_t block) { return bytesIn(words).subspan(block * bytes, bytes); }
  void expectIn(Case& test, const std::vector<uint32_t>& actual) const;

  unsigned bytes;
  std::vector<uint32_t> words;
};

/// Checks what reportWait wrote.
void expectWaitsCompleted(Case& test, Buffer<uint32_t> completed);

/// What the axis `op` names, if there is one.
std::optional<Reduction> reductionOf(const Params& params);

/// Overwrites the words with random bits, or with operands that suit the case's reduction.
void randomize(Case& test, std::vector<uint32_t>& words);

/// The reductions that every reducing instruction has, as an axis.
std::vector<Value> commonReductions();

}  // namespace gb10
