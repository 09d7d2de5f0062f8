// The exercises that are more than a few lines of PTX. The host defines KERNELS as a list of
// EXERCISES lines, and a struct for each form of mma.
#include "mma_operands.cuh"
#include "units_frame.cuh"

template <class Form>
__device__ void multiply(const Step& at, const uint32_t* in, uint32_t* out,
                         uint64_t descriptorA = 0, uint64_t descriptorB = 0) {
  Operands<Form> operands;
  memcpy(&operands, in, sizeof operands);
  Uniforms uniforms(reinterpret_cast<const Operands<Form>*>(at.firstOfTile())->selectors);
  uniforms.descriptorA = descriptorA;
  uniforms.descriptorB = descriptorB;
  const Result<Form> result = execute(operands, uniforms);
  memcpy(out, &result, sizeof result);
}

// After the sets come the shared matrices of each product. A product has 128 sets. All four warps
// take the same 32 of them, and so must find the same 16 rows of a shared A.
template <class Form, bool kIsAShared>
__device__ void multiplyInWarpgroup(const Step& at, const uint32_t* in, uint32_t* out) {
  struct Matrices {
    Staged<64> a;
    Staged<Form::kColumns> b;
  };
  const Matrices& given =
      reinterpret_cast<const Matrices*>(at.afterSets())[at.number / kWarpgroupThreads];
  uint32_t* const a = window::words();
  uint32_t* const b = a + Staged<64>::kWords;
  if (at.startsTile()) {
    __syncthreads();
    if (kIsAShared) {
      // The descriptor has the distance between groups of eight rows, in units of four words.
      const uint32_t wordsOfWarp = 2 * 4 * (given.a.descriptor >> 32 & 0x3FFF);
      const uint32_t* const rows = given.a.words + at.number / kLanes % 4 * wordsOfWarp;
#pragma unroll 1
      for (uint32_t word = threadIdx.x % kLanes; word < wordsOfWarp; word += kLanes)
        a[threadIdx.x / kLanes * wordsOfWarp + word] = rows[word];
    }
    given.b.copyTo(b);
    fenceAsyncProxy();
    __syncthreads();
  }
  multiply<Form>(at, in, out, given.a.descriptorAt(a), given.b.descriptorAt(b));
}

// No load or store crosses the barrier, so every warp of the block holds all its words there.
template <uint32_t kWords>
__device__ void holdInRegisters(const uint32_t* in, uint32_t* out) {
  __syncthreads();
#pragma unroll
  for (uint32_t word = 0; word < kWords; ++word) out[word] = in[word];
}

// Each warp fills a quarter of shared memory, and reads it back in the steps of a tile. The warps
// take turns at the quarters, so a bad cell is met by all four, and a bad lane by one.
__device__ inline void holdInSharedMemory(const Step& at, const uint32_t* in, uint32_t* out) {
  const uint32_t words = READ_SPECIAL_REGISTER(dynamic_smem_size) / 16;
  const uint32_t lane = threadIdx.x % kLanes;
  volatile uint32_t* const share =
      dynamicShared + (threadIdx.x / kLanes + at.number / kLanes / 2) % 4 * words;
  if (at.startsTile()) {
    __syncthreads();
#pragma unroll 1
    for (uint32_t word = lane; word < words; word += kLanes)
      share[word] = fold(in[0], word) ^ in[1];
    __syncthreads();
  }
#pragma unroll
  for (uint32_t index = 0; index < kSharedWordsInStep; ++index) {
    const uint32_t word = (at.number % kLanes * kSharedWordsInStep + index) * kLanes + lane;
    if (word < words) out[index] = share[word];
  }
}

__device__ inline void loadInBulk(Step& at, uint32_t* out) {
  if (at.hasGivenUp) return;
  const Mbarrier barrier(threadIdx.x);
  if (at.number == 0) barrier.init(1);
  fenceAsyncProxy();
  barrier.arriveExpecting(4 * kScratchWords);
  asm volatile(
      "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
          at.ownShared()),
      "l"(at.globalOperands()), "n"(4 * kScratchWords), "r"(barrier.address)
      : "memory");
  at.hasGivenUp = !barrier.wait(at.number % 2);
#pragma unroll
  for (uint32_t word = 0; word < kScratchWords; ++word)
    out[word] = window::words()[kScratchWords * threadIdx.x + word];
}

__device__ inline void storeInBulk(const Step& at, const uint32_t* in, uint32_t* out) {
#pragma unroll
  for (uint32_t word = 0; word < kScratchWords; ++word)
    window::words()[kScratchWords * threadIdx.x + word] = in[word];
  fenceAsyncProxy();
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(at.ownGlobal()),
               "r"(at.ownShared()), "n"(4 * kScratchWords)
               : "memory");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
#pragma unroll
  for (uint32_t word = 0; word < kScratchWords; ++word)
    out[word] = const_cast<const volatile uint32_t*>(at.global)[word];
}

KERNELS
