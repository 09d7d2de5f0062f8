// Cells and operands that make each atomic operation take all its branches.
#pragma once

#include <vector>

#include "fixtures/reference/atomic_ops.h"
#include "support/random.h"

namespace gb10 {

enum class Contention {
  kNone,
  /// The threads of a cell may get any order of their operations.
  kAnyOrder,
  /// Nothing tells the order, so the result must not depend on it.
  kOrderFree
};

/// The most threads that may share a cell under kOrderFree, whose sums must be exact in bf16.
constexpr unsigned kMostSharers = 128;

/// One element of one cell, and what each of the threads that share it does to it.
struct CellPlan {
  AtomicBits initial = 0;
  std::vector<AtomicStep> steps;
};

CellPlan planCell(const AtomicForm& form, Contention contention, unsigned sharers, Random& random);

}  // namespace gb10
