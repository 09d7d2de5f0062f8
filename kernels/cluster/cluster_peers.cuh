// The exchange that the kernels for distributed shared memory share: the lower half of a block's
// window goes to the upper half of another's. Each cluster of the grid sends a different distance,
// so that a grid covers every pair of ranks.
#pragma once

#include "async.cuh"

__device__ inline uint32_t distance() { return 1 + clusterInGrid() % (clusterSize() - 1); }

__device__ inline uint32_t receiver() { return (clusterRank() + distance()) % clusterSize(); }

__device__ inline uint32_t sender() {
  return (clusterRank() + clusterSize() - distance()) % clusterSize();
}

__device__ inline uint32_t halfBytes() { return window::bytes() / 2; }

// Shares the lower half among the threads. `visit` gets a piece's words and its offset.
template <class Visit>
__device__ void forEachPiece(uint32_t pieceBytes, Visit visit) {
#pragma unroll 1
  for (uint32_t offset = threadInBlock() * pieceBytes; offset < halfBytes();
       offset += threadsInBlock() * pieceBytes) {
    visit(window::words() + offset / 4, offset);
  }
}

// Where the piece at this offset goes.
__device__ inline uint32_t destination(uint32_t offset) {
  return inBlock(window::address(halfBytes() + offset), receiver());
}

__device__ inline uint64_t& asDoubleWord(uint32_t* words) {
  return *reinterpret_cast<uint64_t*>(words);
}
