// The digest of a conversion sweep, for the device and the host alike: the sum, modulo 2^64, of
// each output times the weight of its index. The weights are odd, so one wrong output always
// changes the sum. They are differences of a hash, so a run of them adds up in closed form.
#pragma once

namespace gb10 {

// A sweep has 2^32 indices, and gives one digest for each chunk of them.
constexpr unsigned kChunkSize = 1U << 20;
constexpr unsigned kChunkCount = 1U << 12;
constexpr unsigned kSweepThreads = 256;

constexpr unsigned kMeanWeight = 0x80000001U;

// Even and below 2^31, so that a weight is odd and fits 32 bits without wrapping.
constexpr unsigned indexHash(unsigned index) {
  const unsigned spread = index * 0x9E3779B1U;
  return ((spread ^ (spread >> 15)) * 0x85EBCA6BU >> 2) * 2;
}

constexpr unsigned weightOf(unsigned index) {
  return kMeanWeight + indexHash(index + 1) - indexHash(index);
}

// The sum of the weights from `first` to `last`, both included.
constexpr unsigned long long weightOfRun(unsigned first, unsigned last) {
  return (last - first + 1ULL) * kMeanWeight + indexHash(last + 1) - indexHash(first);
}

}  // namespace gb10
