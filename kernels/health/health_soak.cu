// Tensor cores, FP32 and memory at once on every SM. The prelude defines `LoadedForm`.
#include "health_loads.cuh"
#include "health_memory.cuh"

// Each piece belongs to one warp, which checks it and then writes the next pass. `visits` counts
// the pieces that each warp has done, over all launches.
__device__ void loadMemory(const LoadOutput& output, uint32_t warp, const SoakMemory& memory,
                           uint64_t* visits, MemoryLog* log) {
  WordPair* const pairs = reinterpret_cast<WordPair*>(memory.address);
  uint32_t pass = visits[warp] / memory.piecesPerWarp;
  uint64_t own = visits[warp] % memory.piecesPerWarp;
  repeatUntilTimeIsUp(output, [&](uint32_t) {
    const uint64_t piece = own * gridDim.x * kSoakMemoryWarps + warp;
    const uint64_t first = piece * (kSoakPieceWords / 2) + threadIdx.x % 32;
    const uint32_t right = checkShare(pairs, first, 32, passOfAllPatterns(pass, memory.seed), log);
    writeShare(pairs, first, 32, passOfAllPatterns(pass + 1, memory.seed));
    if (++own == memory.piecesPerWarp) {
      own = 0;
      ++pass;
    }
    return right;
  });
  __syncwarp();
  if (threadIdx.x % 32 == 0) visits[warp] = pass * memory.piecesPerWarp + own;
}

KERNEL __launch_bounds__(32 * kSoakWarps)
    k_soak(LoadOutput output, const Operands<LoadedForm>* tile, const uint32_t* starts,
           uint32_t salt, SoakMemory memory, uint64_t* visits, MemoryLog* log) {
  constexpr uint32_t kFirstMemoryWarp = kSoakTensorWarps + kSoakFp32Warps;
  // The shuffle lets the assembler know that a warp takes one branch.
  const uint32_t warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
  if (warp < kSoakTensorWarps) return loadTensorCores(output, tile, starts);
  if (warp < kFirstMemoryWarp) return loadFp32<kSoakTurnChains>(output, salt);
  loadMemory(output, blockIdx.x * kSoakMemoryWarps + warp - kFirstMemoryWarp, memory, visits, log);
}
