// What the host and the litmus kernels must agree on.
#pragma once

namespace gb10::litmus {

constexpr unsigned kMostRoles = 4;
constexpr unsigned kMostLocations = 3;

/// Those that name no strength are relaxed. An atomic leaves the word as it is, and a reduction
/// raises it to its value, so they stand for a load and a store.
enum class Op : unsigned {
  kNothing,
  kLoadWeak,
  kLoad,
  kLoadAcquire,
  kAtomic,
  kAtomicAcquire,
  kStoreWeak,
  kStore,
  kStoreRelease,
  kReduce,
  kReduceRelease
};

enum class Fence : unsigned { kNone, kAcquireRelease, kSequential };

#ifdef __CUDACC__
#define GB10_ON_BOTH_SIDES __device__ constexpr
#else
#define GB10_ON_BOTH_SIDES constexpr
#endif

struct Access {
  Op op;
  unsigned location;
  /// What it stores: 1 or 2. Locations start at 0.
  unsigned value;

  GB10_ON_BOTH_SIDES bool reads() const { return op != Op::kNothing && op < Op::kStoreWeak; }
  GB10_ON_BOTH_SIDES bool writes() const { return op >= Op::kStoreWeak; }
};

#undef GB10_ON_BOTH_SIDES

/// What one thread of a test does.
struct Role {
  Access first;
  Fence fence;
  Access second;
};

struct Program {
  unsigned roleCount;
  unsigned locationCount;
  Role roles[kMostRoles];
};

/// An outcome is a number with a digit for each load, in the order of the roles, and then one for
/// the last value of each location. The digit kStray stands for any value that nobody stores.
constexpr unsigned kDigitBits = 2;
constexpr unsigned kStray = 3;
constexpr unsigned kOutcomes = 1 << 6 * kDigitBits;

/// How often an outcome came. The lanes of a warp tend to share their fate, so only the count of
/// warps says how likely it is to come again.
struct Sightings {
  unsigned warps;
  unsigned instances;
};

constexpr unsigned kLineWords = 32;
constexpr unsigned kScratchLines = 1024;

/// How a launch tries to bring a weak outcome about. None of it changes what is allowed.
struct Stress {
  /// A role is played by the warp with its number, this many blocks away from its team's own.
  unsigned blocksAway[kMostRoles];
  /// The words between one lane's location and the next lane's, at most kLineWords.
  unsigned stride[kMostLocations];
  /// How often a role's first load is repeated while it finds 0.
  unsigned patience;
  /// The most clock cycles by which a role starts late.
  unsigned jitter;
  /// Whether a role loads its second location beforehand, so that the caches hold the old value.
  unsigned warms;
  /// How many stores to the scratch lines a role makes just before it starts with a store.
  unsigned burst;
  unsigned loadsBurstToo;
  /// In every nth block, the warps that have no role hammer the scratch lines.
  unsigned hammerEvery;
  Op hammer;
  unsigned firstLine;
  /// A power of two.
  unsigned lineCount;
  /// Whether each lane takes a line of its own.
  unsigned scatters;
  /// The address of kScratchLines lines.
  unsigned long scratch;
};

/// The memory of a launch, as device addresses. Each block has a team of 32 instances a round.
struct Arena {
  unsigned rounds;
  unsigned instances;
  /// Blocks swap roles within groups of this size.
  unsigned long span;
  /// A line for each round, location and instance.
  unsigned long locations;
  /// A word for each round, role and instance: the digits of its two accesses.
  unsigned long seen;
  /// A line for each team, which counts its arrivals.
  unsigned long meetings;
};

}  // namespace gb10::litmus
