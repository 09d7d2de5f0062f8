#include "tma_multicast.cuh"

KERNEL k_bulk_multicast(const uint8_t* memory, const BlockCopy* copies, uint32_t* windows,
                        uint32_t* completed) {
  runLoad<Scope::kCluster>(copies, windows, completed,
                           [=](const BlockCopy& copy) { multicastBulk(memory, copy); });
}

KERNEL k_tma_multicast(MAP_PARAMETER map, const BlockCopy* copies, uint32_t* windows,
                       uint32_t* completed) {
  runLoad<Scope::kCluster>(copies, windows, completed,
                           [&](const BlockCopy& copy) { multicastTensor(&map, copy); });
}
