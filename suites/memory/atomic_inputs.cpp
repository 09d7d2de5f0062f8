#include "suites/memory/atomic_inputs.h"

#include <array>
#include <cmath>

namespace gb10 {
namespace {

AtomicBits anyBits(const AtomicForm& form, Random& random) {
  const AtomicBits high = random.next();
  return (high << 64 | random.next()) & form.mask();
}

AtomicBits anyBit(const AtomicForm& form, Random& random) {
  return AtomicBits{1} << random.word() % form.type.bits;
}

/// Near enough to `exponent` for sums to round, and never zero.
AtomicBits floatNear(const FloatFormat& format, int exponent, Random& random) {
  const double magnitude = random.real(0.25, 4);
  return encode(format, std::ldexp(random.word() % 2 == 0 ? magnitude : -magnitude, exponent));
}

void planFloats(const AtomicForm& form, Contention contention, CellPlan& plan, Random& random) {
  const FloatFormat& format = *form.type.format;
  if (contention == Contention::kOrderFree && form.operation == ReduceOp::kAdd) {
    plan.initial = encode(format, -static_cast<double>(random.integer(1, kMostSharers)));
    for (AtomicStep& step : plan.steps) {
      step.operand = encode(format, static_cast<double>(random.integer(1, 2)));
    }
    return;
  }
  // The ISA promises subnormal numbers for the 16-bit types alone.
  const bool tiny = form.type.bits == 16 && random.word() % 4 == 0;
  const int exponent = tiny ? format.minExponent() - 1 : static_cast<int>(random.integer(-4, 4));
  plan.initial = floatNear(format, exponent, random);
  for (AtomicStep& step : plan.steps) step.operand = floatNear(format, exponent, random);
}

void planCounter(CellPlan& plan, Random& random) {
  const uint32_t bound = random.word() % 2 == 0 ? random.word() : random.word() % 100;
  const std::array<uint32_t, 5> starts = {0, bound - 1, bound, bound + 1, random.word()};
  plan.initial = starts[random.word() % starts.size()];
  for (AtomicStep& step : plan.steps) step.operand = bound;
}

/// Values one bit apart, so that a comparison of part of the bits shows.
void planSwaps(const AtomicForm& form, CellPlan& plan, Random& random) {
  const std::array<AtomicBits, 2> values = {plan.initial, plan.initial ^ anyBit(form, random)};
  for (AtomicStep& step : plan.steps) {
    const uint32_t compared = random.word() % 2;
    step.compare = values[compared];
    if (plan.steps.size() > 1) step.operand = values[1 - compared];
  }
}

/// Each step changes few bits, so that the cell is not saturated after the first few steps.
void planMasks(const AtomicForm& form, CellPlan& plan, Random& random) {
  const AtomicBits neutral = form.operation == ReduceOp::kAnd ? form.mask() : 0;
  plan.initial = neutral;
  for (AtomicStep& step : plan.steps) step.operand = neutral ^ anyBit(form, random);
}

}  // namespace

CellPlan planCell(const AtomicForm& form, Contention contention, unsigned sharers, Random& random) {
  CellPlan plan{anyBits(form, random), std::vector<AtomicStep>(sharers)};
  for (AtomicStep& step : plan.steps) step.operand = anyBits(form, random);

  const ReduceOp operation = form.operation;
  if (form.type.format != nullptr) planFloats(form, contention, plan, random);
  if (operation == ReduceOp::kInc || operation == ReduceOp::kDec) planCounter(plan, random);
  if (operation == ReduceOp::kCas) planSwaps(form, plan, random);
  if ((operation == ReduceOp::kAnd || operation == ReduceOp::kOr) && sharers > 1) {
    planMasks(form, plan, random);
  }
  return plan;
}

}  // namespace gb10
