#include "tma.cuh"

// The corner is a column and four rows. k_four_rows does the same without the instruction.
KERNEL k_gather4(MAP_PARAMETER map, const BlockCopy* copies, uint32_t* windows,
                 uint32_t* completed) {
  runLoad<Scope::kBlock>(copies, windows, completed, [&](const BlockCopy& copy) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cta.global.tile::gather4" COUNTED
                 " [%0], [%1, {%2, %3, %4, %5, %6}], [%7];" ::"r"(window::address(copy.offset)),
                 "l"(&map), "r"(copy.corner[0]), "r"(copy.corner[1]), "r"(copy.corner[2]),
                 "r"(copy.corner[3]), "r"(copy.corner[4]), "r"(Mbarrier().address)
                 : "memory");
  });
}
