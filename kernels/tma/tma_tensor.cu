// Copies through a tensor map between global memory and the block's own shared memory.
#include "tma.cuh"

KERNEL k_tensor_load(MAP_PARAMETER map, const BlockCopy* copies, uint32_t* windows,
                     uint32_t* completed) {
  runLoad<Scope::kBlock>(copies, windows, completed,
                         [&](const BlockCopy& copy) { loadTensor(&map, copy); });
}

KERNEL k_tensor_load_by_pointer(const TensorMap* map, const BlockCopy* copies, uint32_t* windows,
                                uint32_t* completed) {
  runLoad<Scope::kBlock>(copies, windows, completed, [=](const BlockCopy& copy) {
    acquireMap(map);
    loadTensor(map, copy);
  });
}

// What gather4 does, a row at a time. A GPU without gather4 can thus try its map and its check.
KERNEL k_four_rows(MAP_PARAMETER map, const BlockCopy* copies, uint32_t* windows,
                   uint32_t* completed) {
  runLoad<Scope::kBlock>(copies, windows, completed, [&](const BlockCopy& copy) {
    for (uint32_t row = 0; row < 4; ++row) {
      loadTensor(&map, {.corner = {copy.corner[0], copy.corner[1 + row]},
                        .rank = 2,
                        .offset = copy.offset + row * copy.bytes / 4});
    }
  });
}

KERNEL k_tensor_store(MAP_PARAMETER map, const BlockCopy* copies, const uint32_t* windows) {
  runStore(copies, windows, [&](const BlockCopy& copy) {
    TENSOR_INSTRUCTION(&map, copy, "cp.async.bulk.tensor", ".global.shared::cta.tile.bulk_group",
                       ", [%6];", "r"(window::address(copy.offset)));
  });
}

// The element type is the map's.
KERNEL k_tensor_reduce(MAP_PARAMETER map, const BlockCopy* copies, const uint32_t* windows,
                       Reduction reduction) {
  runStore(copies, windows, [&](const BlockCopy& copy) {
#define REDUCE(name, text)                                                      \
  if (reduction.op == ReduceOp::name)                                           \
  TENSOR_INSTRUCTION(&map, copy, "cp.reduce.async.bulk.tensor",                 \
                     ".global.shared::cta." text ".tile.bulk_group", ", [%6];", \
                     "r"(window::address(copy.offset)))
    REDUCE(kAdd, "add")
    REDUCE(kMin, "min")
    REDUCE(kMax, "max")
    REDUCE(kInc, "inc")
    REDUCE(kDec, "dec")
    REDUCE(kAnd, "and")
    REDUCE(kOr, "or")
    REDUCE(kXor, "xor")
  });
}
