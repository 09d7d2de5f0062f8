#include "suites/health/timed_load.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "reports/health/figures.h"

namespace gb10 {

TimedLoad::TimedLoad(Case& test, Kernel kernel, std::vector<Role> roles,
                     std::vector<Argument> arguments)
    : test_(test),
      kernel_(std::move(kernel)),
      roles_(std::move(roles)),
      arguments_(std::move(arguments)) {
  for (size_t role = 0; role < roles_.size(); ++role)
    roleOf_.insert(roleOf_.end(), roles_[role].warps, role);
  warps_ = test.output<health::WarpWork>(test.device().multiprocessors() * roleOf_.size());
  sums_ = test.output<uint64_t>(32 * warps_.size());
}

void TimedLoad::enqueue(unsigned milliseconds) {
  // Or a warp that did nothing would be taken at its word of the launch before.
  GB10_CUDA(cuMemsetD32, sums_.address(), kPoison, 2 * sums_.size());
  const health::LoadOutput output{reinterpret_cast<health::WarpWork*>(warps_.address()),
                                  reinterpret_cast<uint64_t*>(sums_.address()),
                                  milliseconds * 1'000'000U, 0};
  std::vector<Argument> arguments = {output};
  arguments.insert(arguments.end(), arguments_.begin(), arguments_.end());
  const auto warpsInBlock = static_cast<unsigned>(roleOf_.size());
  test_.enqueue(
      kernel_,
      {.grid = static_cast<unsigned>(warps_.size()) / warpsInBlock, .block = 32 * warpsInBlock},
      arguments);
}

TimedLoad::Result TimedLoad::finish() {
  const std::vector<health::WarpWork> warps = test_.peek(warps_);
  const std::vector<uint64_t> sums = test_.read(sums_);
  Result result{.rates = std::vector<double>(roles_.size())};
  std::set<std::string> wrongSms;
  std::set<std::string> wrongRoles;
  std::vector<double> clocks;
  for (size_t warp = 0; warp < warps.size(); ++warp) {
    const health::WarpWork& work = warps[warp];
    const size_t role = roleOf_[warp % roleOf_.size()];
    for (size_t lane = 0; lane < 32; ++lane) {
      if (work.repeats > 0 &&
          sums[32 * warp + lane] == uint64_t{work.repeats} * roles_[role].signatures[lane])
        continue;
      wrongSms.insert(work.sm == kPoison ? "one that did not report"
                                         : "SM " + std::to_string(work.sm));
      wrongRoles.insert(roles_[role].name);
    }
    result.rates[role] += work.repeats * roles_[role].amount;
    clocks.push_back(1000 * static_cast<double>(work.cycles) /
                     static_cast<double>(std::max<uint64_t>(work.endNs - work.startNs, 1)));
  }
  if (!wrongSms.empty()) {
    test_.mismatch(fmt::format("wrong answers under load from {}, on {}",
                               fmt::join(wrongRoles, " and "), fmt::join(wrongSms, ", ")));
    return result;
  }
  test_.compared();
  const uint64_t start = std::ranges::min(warps, {}, &health::WarpWork::startNs).startNs;
  const uint64_t end = std::ranges::max(warps, {}, &health::WarpWork::endNs).endNs;
  for (double& rate : result.rates) rate *= 1e9 / static_cast<double>(end - start);
  result.clockMhz = medianOf(clocks);
  result.isRight = true;
  return result;
}

}  // namespace gb10
