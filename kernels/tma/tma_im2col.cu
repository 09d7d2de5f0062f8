// Copies in im2col mode, which lay the pixels under one tap of a filter out as a column.
#include "tma.cuh"

#define IM2COL_LOAD(rank, coordinates, taken)                                                    \
  TENSOR_RANK(rank, coordinates, &map, copy, "cp.async.bulk.tensor",                             \
              ".shared::cta.global.im2col" COUNTED " [%6],", ", [%7], {" taken "};",             \
              "r"(window::address(copy.offset)), "r"(Mbarrier().address), "h"(offsets.along[0]), \
              "h"(offsets.along[1]), "h"(offsets.along[2]))

#define IM2COL_STORE(rank, coordinates)                                   \
  TENSOR_RANK(rank, coordinates, &map, copy, "cp.async.bulk.tensor",      \
              ".global.shared::cta.im2col_no_offs.bulk_group", ", [%6];", \
              "r"(window::address(copy.offset)))

KERNEL k_im2col_load(MAP_PARAMETER map, const BlockCopy* copies, uint32_t* windows,
                     uint32_t* completed, FilterOffsets offsets) {
  runLoad<Scope::kBlock>(copies, windows, completed, [&](const BlockCopy& copy) {
    switch (copy.rank) {
      IM2COL_LOAD(3, "%0, %1, %2", "%8")
      IM2COL_LOAD(4, "%0, %1, %2, %3", "%8, %9")
      IM2COL_LOAD(5, "%0, %1, %2, %3, %4", "%8, %9, %10")
    }
  });
}

KERNEL k_im2col_store(MAP_PARAMETER map, const BlockCopy* copies, const uint32_t* windows) {
  runStore(copies, windows, [&](const BlockCopy& copy) {
    switch (copy.rank) {
      IM2COL_STORE(3, "%0, %1, %2")
      IM2COL_STORE(4, "%0, %1, %2, %3")
      IM2COL_STORE(5, "%0, %1, %2, %3, %4")
    }
  });
}
