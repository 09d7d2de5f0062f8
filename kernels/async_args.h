// What the host and the kernels of the cluster, tma and tcgen05 suites must agree on.
#pragma once

namespace gb10 {

/// The start of a block's dynamic shared memory, which holds its mbarriers. The rest is its
/// window. This size keeps the window aligned for every swizzle.
constexpr unsigned kControlBytes = 1024;

enum class ReduceOp : unsigned { kAdd, kMin, kMax, kInc, kDec, kAnd, kOr, kXor, kExch, kCas };
/// Picks a kernel's instruction. The host has the properties of each in NumberType.
enum class ElementType : unsigned {
  kU8,
  kU16,
  kU32,
  kS32,
  kU64,
  kS64,
  kHalf,
  kBfloat,
  kFloat,
  kDouble
};

struct Reduction {
  ReduceOp op;
  ElementType type;
};

/// The copy between global and shared memory that one block issues.
struct BlockCopy {
  /// A tensor copy's coordinates. For a bulk copy, the first is a byte offset.
  int corner[5];
  unsigned rank;
  /// In the window.
  unsigned offset;
  /// Zero if the block issues nothing.
  unsigned bytes;
  /// A bit for each block of the cluster that a load goes to.
  unsigned receivers;
  /// What all loads together bring to this block.
  unsigned incomingBytes;
};

/// What a load in im2col mode adds to each pixel's W, H and D.
struct FilterOffsets {
  unsigned short along[4];
};

/// The values for tensormap.replace to write into a map of two dimensions.
struct MapFields {
  unsigned long address;
  unsigned long rowStride;
  unsigned extent[2];
  unsigned box[2];
  unsigned rowStep;
  unsigned swizzleMode;
};

struct MbarrierStep {
  enum Kind : unsigned { kArrive, kArriveDrop, kArriveExpect, kExpect, kComplete };

  Kind kind;
  /// Arrivals or bytes.
  unsigned count;
};

}  // namespace gb10
