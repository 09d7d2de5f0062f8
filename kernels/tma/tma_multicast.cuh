// One load that reaches several blocks of a cluster. For sm_12x these import a driver routine, so
// they are built apart from the loads that do not.
#pragma once

#include "tma.cuh"

__device__ inline void multicastBulk(const uint8_t* memory, const BlockCopy& copy) {
  asm volatile("cp.async.bulk.shared::cluster.global" COUNTED
               ".multicast::cluster [%0], [%1], %2, [%3], %4;" ::"r"(window::address(copy.offset)),
               "l"(globalAddress(memory + copy.corner[0])), "r"(copy.bytes),
               "r"(Mbarrier().address), "h"(static_cast<uint16_t>(copy.receivers))
               : "memory");
}

__device__ inline void multicastTensor(const TensorMap* map, const BlockCopy& copy) {
  TENSOR_INSTRUCTION(map, copy, "cp.async.bulk.tensor",
                     ".shared::cluster.global.tile" COUNTED ".multicast::cluster [%6],",
                     ", [%7], %8;", "r"(window::address(copy.offset)), "r"(Mbarrier().address),
                     "h"(static_cast<uint16_t>(copy.receivers)));
}
