#include "suites/health/steady_core.h"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

namespace gb10 {

SteadyCore::SteadyCore() {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
  // The last of the fastest, since the first cores take the most interrupts.
  std::pair<int, int> best;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &allowed_)) continue;
    int capacity = 0;
    std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/cpu_capacity", core)) >> capacity;
    best = std::max(best, {capacity, core});
  }
  cpu_set_t chosen{};
  CPU_SET(best.second, &chosen);
  sched_setaffinity(0, sizeof chosen, &chosen);
}

SteadyCore::~SteadyCore() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

}  // namespace gb10
