// What else an SM owns: its registers, its shared memory with the atomics on it, and its copies.

#include <fmt/format.h>

#include "fixtures/reference/atomic_inputs.h"
#include "kernels/fold.h"
#include "suites/common/units/exercise.h"
#include "support/text.h"

namespace gb10::units {
namespace {

void expectOperandsBack(const Records& operands, Records& results) {
  for (size_t set = 0; set < results.sets(); ++set) {
    for (size_t field = 0; field < results.fields(); ++field)
      results.put(set, field, operands.get(set, field));
  }
}

/// A block of this size takes the SM's whole register file. The frame needs some of each thread's
/// registers, and those lie elsewhere in the file with another size.
Exercise registerExercise(unsigned threads, unsigned words) {
  return {.name = fmt::format("register file ({} warps)", threads / kLanes),
          .group = fmt::format("registers of {} warps", threads / kLanes),
          .operands = Widths(words, 32),
          .results = Widths(words, 32),
          .statement = fmt::format("holdInRegisters<{}>(in, out);", words),
          .threads = threads,
          .sets = 256,
          .draw = drawAnyBits,
          .correct = expectOperandsBack};
}

/// A lane's pattern comes from a seed and a mask. Every second tile has the inverse of the one
/// before.
Exercise sharedMemoryExercise() {
  const auto draw = [](Records& operands, Random& random) {
    for (size_t set = 0; set < operands.sets(); ++set) {
      const bool isInverse = set / kLanes % 2 != 0;
      operands.put(set, 0, isInverse ? operands.get(set - kLanes, 0) : random.word());
      operands.put(set, 1, isInverse ? UINT32_MAX : 0);
    }
  };
  const auto correct = [](const Records& operands, Records& results) {
    for (size_t set = 0; set < operands.sets(); ++set) {
      for (unsigned index = 0; index < kSharedWordsInStep; ++index)
        results.put(
            set, index,
            fold(operands.get(set, 0), index * kLanes + set % kLanes) ^ operands.get(set, 1));
    }
  };
  return {.name = "shared memory",
          .group = "shared memory",
          .opcodes = {"STS", "LDS"},
          .operands = {32, 32},
          .results = Widths(kSharedWordsInStep, 32),
          .statement = "holdInSharedMemory(at, in, out);",
          .showsOperands = false,
          .draw = draw,
          .correct = correct};
}

/// The operands are what the thread's own cell holds, the instruction's, and what cas compares.
/// The results are what it returns, and what it leaves.
Exercise atomicExercise(const char* text) {
  const AtomicForm form = AtomicForm::parse(text);
  const int bits = form.type.bits * static_cast<int>(form.elements);
  const bool compares = form.operation == ReduceOp::kCas;
  const bool isHalf = !form.type.isInteger() && form.type.bits == 16;
  Exercise exercise{.name = "atom.shared." + (isHalf ? replaced(text, "add", "add.noftz") : text),
                    .group = "shared atomics",
                    .needs = {"atom.cas.b128"},
                    .opcodes = {"ATOMS"},
                    .operands = Widths(3, bits),
                    .results = Widths(2, bits)};
  exercise.statement = statementOfPtx(
      exercise,
      fmt::format(
          "st.shared.b{0} [%shared], a0; {1} d0, [%shared], {2}a1; ld.shared.b{0} d1, [%shared]",
          bits, exercise.name, compares ? "a2, " : ""));
  exercise.draw = [form](Records& operands, Random& random) {
    for (size_t set = 0; set < operands.sets(); ++set) {
      for (unsigned element = 0; element < form.elements; ++element) {
        const CellPlan plan = planCell(form, Contention::kNone, 1, random);
        for (size_t field = 0; const AtomicBits value :
                               {plan.initial, plan.steps[0].operand, plan.steps[0].compare}) {
          operands.put(set, field, operands.get(set, field) | value << element * form.type.bits);
          ++field;
        }
      }
    }
  };
  exercise.correct = [form](const Records& operands, Records& results) {
    for (size_t set = 0; set < operands.sets(); ++set) {
      AtomicBits left = 0;
      for (unsigned shift = 0; shift < form.elements * form.type.bits; shift += form.type.bits) {
        const auto element = [&](size_t field) {
          return operands.get(set, field) >> shift & form.mask();
        };
        left |= form.apply(element(0), element(1), element(2)) << shift;
      }
      results.put(set, 0, operands.get(set, 0));
      results.put(set, 1, left);
    }
  };
  return exercise;
}

Exercise copyExercise(std::string name, Widths widths, const char* need, const char* opcode,
                      std::string statement = {}) {
  return {.name = std::move(name),
          .group = "copies",
          .needs = {need},
          .opcodes = {opcode},
          .operands = widths,
          .results = widths,
          .statement = std::move(statement),
          .draw = drawAnyBits,
          .correct = expectOperandsBack};
}

Exercise asyncCopyExercise(const char* cache, int bytes) {
  const std::string opcode = fmt::format("cp.async.{}.shared.global", cache);
  Exercise exercise =
      copyExercise(fmt::format("{} ({} bytes)", opcode, bytes), {8 * bytes}, "cp.async", "LDGSTS");
  exercise.statement = statementOfPtx(
      exercise,
      fmt::format("{} [%shared], [%operands], {}; cp.async.wait_all; ld.shared.b{} d0, [%shared]",
                  opcode, bytes, 8 * bytes));
  return exercise;
}

}  // namespace

void addStorageExercises(Exercises& all) {
  all.insert(all.end(),
             {registerExercise(256, 238), registerExercise(384, 150), sharedMemoryExercise()});
  for (const char* const form : kIntegerAtomics) all.push_back(atomicExercise(form));
  for (const char* const form : kFloatAtomics) all.push_back(atomicExercise(form));
  for (const char* const form : kSwappingAtomics) all.push_back(atomicExercise(form));
  for (const int bytes : {4, 8, 16}) all.push_back(asyncCopyExercise("ca", bytes));
  all.push_back(asyncCopyExercise("cg", 16));
  const Widths scratch(kScratchWords, 32);
  all.push_back(copyExercise("cp.async.bulk.shared::cta.global", scratch, "cp.async.bulk.to_cta",
                             "UBLKCP.S.G", "loadInBulk(at, out);"));
  all.push_back(copyExercise("cp.async.bulk.global.shared::cta", scratch, "cp.async.bulk.to_global",
                             "UBLKCP.G.S", "storeInBulk(at, in, out);"));
}

}  // namespace gb10::units
