#include "tcgen05.cuh"

// The block's first warpgroup fills every cell of an allocation, and its last reads them back.
KERNEL k_tcgen05_round_trip(const uint32_t* in, uint32_t* out, uint32_t columns) {
  const TensorMemory memory(columns);
  const uint32_t row = (blockInGrid() * kLanes + memory.lane()) * columns;
  if (threadInBlock() < kLanes) memory.store(in + row, columns);
  handOver();
  if (!kOmit && threadInBlock() >= threadsInBlock() - kLanes) memory.load(out + row, columns);
}
