// Each block rewrites a tensor map of its own on the device, and loads through it. Sabotage
// leaves out the rewriting and keeps the load.
#include "tma.cuh"

#define REPLACE(space, field, value, ...) \
  asm volatile("tensormap.replace.tile." field "." space value ";" ::__VA_ARGS__ : "memory");

// `where` is the map's address as an operand.
#define REPLACE_ALL(space, where)                                                         \
  REPLACE(space, "global_address", ".b1024.b64 [%0], %1", where, "l"(fields.address))     \
  REPLACE(space, "global_stride", ".b1024.b64 [%0], 0, %1", where, "l"(fields.rowStride)) \
  REPLACE(space, "global_dim", ".b1024.b32 [%0], 0, %1", where, "r"(fields.extent[0]))    \
  REPLACE(space, "global_dim", ".b1024.b32 [%0], 1, %1", where, "r"(fields.extent[1]))    \
  REPLACE(space, "box_dim", ".b1024.b32 [%0], 0, %1", where, "r"(fields.box[0]))          \
  REPLACE(space, "box_dim", ".b1024.b32 [%0], 1, %1", where, "r"(fields.box[1]))          \
  REPLACE(space, "element_stride", ".b1024.b32 [%0], 1, %1", where, "r"(fields.rowStep))  \
  if (fields.swizzleMode == 2) REPLACE(space, "swizzle_mode", ".b1024.b32 [%0], 2", where)

KERNEL k_replace_in_global(TensorMap* maps, const BlockCopy* copies, uint32_t* windows,
                           uint32_t* completed, MapFields fields) {
  TensorMap* const map = maps + blockInGrid();
  runLoad<Scope::kBlock, false>(copies, windows, completed, [&](const BlockCopy& copy) {
    if (!kOmit) {
      REPLACE_ALL("global", "l"(globalAddress(map)))
    }
    asm volatile("fence.proxy.tensormap::generic.release.gpu;" ::: "memory");
    acquireMap(map);
    loadTensor(map, copy);
  });
}

// The block must be one whole warp, which tensormap.cp_fenceproxy needs.
KERNEL k_replace_in_shared(TensorMap* maps, const BlockCopy* copies, uint32_t* windows,
                           uint32_t* completed, MapFields fields) {
  TensorMap* const map = maps + blockInGrid();
  TensorMap* const draft = reinterpret_cast<TensorMap*>(dynamicShared) + 1;
  if (isLeader()) {
    *draft = *map;
    if (!kOmit) {
      REPLACE_ALL("shared::cta", "r"(sharedAddress(draft)))
    }
  }
  __syncwarp();
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
      " [%0], [%1], 128;" ::"l"(globalAddress(map)),
      "r"(sharedAddress(draft))
      : "memory");
  runLoad<Scope::kBlock, false>(copies, windows, completed, [=](const BlockCopy& copy) {
    acquireMap(map);
    loadTensor(map, copy);
  });
}
