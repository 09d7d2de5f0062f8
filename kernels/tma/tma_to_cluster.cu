// Loads into shared::cluster. For sm_12x these import a driver routine, so they are built apart
// from the loads that do not.
#include "tma.cuh"

namespace {

__device__ uint32_t inReceiver(uint32_t address, const BlockCopy& copy) {
  return inBlock(address, __ffs(copy.receivers) - 1);
}

}  // namespace

KERNEL k_bulk_to_cluster(const uint8_t* memory, const BlockCopy* copies, uint32_t* windows,
                         uint32_t* completed) {
  runLoad<Scope::kCluster>(copies, windows, completed, [=](const BlockCopy& copy) {
    asm volatile("cp.async.bulk.shared::cluster.global" COUNTED
                 " [%0], [%1], %2, [%3];" ::"r"(inReceiver(window::address(copy.offset), copy)),
                 "l"(globalAddress(memory + copy.corner[0])), "r"(copy.bytes),
                 "r"(inReceiver(Mbarrier().address, copy))
                 : "memory");
  });
}

KERNEL k_tensor_to_cluster(MAP_PARAMETER map, const BlockCopy* copies, uint32_t* windows,
                           uint32_t* completed) {
  runLoad<Scope::kCluster>(copies, windows, completed, [&](const BlockCopy& copy) {
    TENSOR_INSTRUCTION(&map, copy, "cp.async.bulk.tensor",
                       ".shared::cluster.global.tile" COUNTED " [%6],", ", [%7];",
                       "r"(inReceiver(window::address(copy.offset), copy)),
                       "r"(inReceiver(Mbarrier().address, copy)));
  });
}
