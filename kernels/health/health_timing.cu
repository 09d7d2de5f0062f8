// The kernels that time others. Each has one thread.
#include "health_shared.h"

using namespace gb10::health;

// A stream runs it after all that came before, so two of them time what lies between.
KERNEL k_stamp(uint64_t* time) { *time = Deadline::now(); }

// Processes take turns on a GPU, so another one's work shows as a gap in the time.
KERNEL k_look_out(Lookout* total, uint32_t durationNs) {
  constexpr uint64_t kGapNs = 100'000;
  const uint64_t start = Deadline::now();
  uint64_t last = start;
  uint64_t lost = 0;
  while (last - start < durationNs) {
    const uint64_t now = Deadline::now();
    if (now - last > kGapNs) lost += now - last;
    last = now;
  }
  total->watchedNs += last - start;
  total->lostNs += lost;
}

KERNEL k_count(uint32_t* launches) {
  if (!kOmit) ++*launches;
}
