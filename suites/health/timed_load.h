#pragma once

#include <array>

#include "fixtures/probe/case.h"
#include "kernels/health/health_shared.h"

namespace gb10 {

/// What each lane of a warp must get from every repeat of its work.
using Signatures = std::array<uint32_t, 32>;

/// One kind of work that a load's warps do.
struct Role {
  /// For a failure: "tensor cores".
  std::string name;
  Signatures signatures{};
  /// How many warps of each block have it.
  unsigned warps = 0;
  /// The operations or bytes of one warp's repeat.
  double amount = 0;
};

template <uint32_t kChains>
Role fp32Role(uint32_t salt, unsigned warps) {
  Role role{"FP32", {}, warps, 32.0 * health::kTurnSteps * kChains * 4};
  for (uint32_t lane = 0; lane < 32; ++lane)
    role.signatures[lane] = health::turnPoints<kChains>(lane, salt);
  return role;
}

/// A kernel of health_loads.cuh, with a block on each SM.
class TimedLoad {
 public:
  struct Result {
    double clockMhz = 0;
    /// For each role, its amount in a second.
    std::vector<double> rates;
    bool isRight = false;
  };

  /// `arguments` follow the kernel's LoadOutput.
  TimedLoad(Case& test, Kernel kernel, std::vector<Role> roles, std::vector<Argument> arguments);

  void enqueue(unsigned milliseconds);
  /// Waits, and checks every thread's answer. A mismatch names the SMs.
  Result finish();

 private:
  Case& test_;
  Kernel kernel_;
  std::vector<Role> roles_;
  std::vector<Argument> arguments_;
  /// The role of each warp of a block.
  std::vector<size_t> roleOf_;
  Buffer<health::WarpWork> warps_;
  Buffer<uint64_t> sums_;
};

}  // namespace gb10
