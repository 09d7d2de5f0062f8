// An exercise for each form of mma. A set is one thread's registers. Those of any 32 threads are
// legal operands, and in a step that starts a tile they are a product as it was drawn.

#include <algorithm>

#include <fmt/format.h>

#include "fixtures/reference/mma/inputs.h"
#include "fixtures/reference/mma/instruction_table.h"
#include "fixtures/reference/mma/model.h"
#include "fixtures/reference/mma/packing.h"
#include "suites/common/mma_form_source.h"
#include "suites/common/mma_opcodes.h"
#include "suites/common/units/exercise.h"
#include "support/parallel.h"

namespace gb10::units {
namespace {

using mma::Instruction;

/// The products take the kinds of inputs in turn. After the sets come their shared matrices, if
/// they have any, and then their seeds, from which the model draws them again.
class Products {
 public:
  explicit Products(const Instruction& form) : form_(form), sizes_(form) {
    for (const mma::Inputs& inputs : mma::allInputs()) {
      if (inputs.appliesTo(form)) inputs_.push_back(&inputs);
    }
  }

  size_t wordsAfterSets() const { return count() * (sharedWords() + 1); }

  void draw(Records& operands, Random& random) const {
    const std::span after = std::span(operands.words).last(wordsAfterSets());
    const std::span seeds = after.last(count());
    std::ranges::generate(seeds, [&] { return random.word(); });
    parallelFor(count(), [&](size_t index) {
      Random own(seeds[index]);
      std::vector<uint32_t> words(sizes_.input);
      mma::pack(tileOf(index, own), static_cast<int>(index), own, words);
      auto next = words.begin();
      for (size_t thread = 0; thread < threads(); ++thread, next += sizes_.thread)
        std::copy_n(next, sizes_.thread, operands.wordsOfSet(index * threads() + thread).begin());
      std::copy(next, words.end(), after.subspan(index * sharedWords()).begin());
    });
  }

  /// Only exact inputs, on which the ISA alone defines the result and all models agree.
  void correct(const Records& operands, Records& results) const {
    parallelFor(count(), [&](size_t index) {
      if (!inputsOf(index).isExact) return;
      Random own(std::span(operands.words).last(count())[index]);
      mma::Matrix expected =
          multiply(tileOf(index, own), accumulationOf(form_, mma::Generation::kSm12x));
      const std::span words =
          std::span(results.words).subspan(index * sizes_.output, sizes_.output);
      const mma::Matrix got = unpackOutput(form_, words);
      // The sign of a zero sum depends on the rounding, which the ISA leaves open.
      const mma::Type& type = form_.accumulator;
      std::ranges::transform(got.elements(), expected.elements(), expected.elements().begin(),
                             [&](uint64_t seen, uint64_t right) {
                               return isSameOutput(type, seen, right) ||
                                              type.valueOf(seen) == type.valueOf(right)
                                          ? seen
                                          : right;
                             });
      packOutput(form_, expected, words);
    });
  }

 private:
  size_t threads() const { return form_.threads(); }
  size_t count() const { return kSets / threads(); }
  size_t sharedWords() const { return sizes_.input - threads() * sizes_.thread; }
  const mma::Inputs& inputsOf(size_t index) const { return *inputs_[index % inputs_.size()]; }

  mma::Tile tileOf(size_t index, Random& random) const {
    mma::Tile tile(form_);
    inputsOf(index).draw(tile, random);
    return tile;
  }

  const Instruction& form_;
  mma::PackedSizes sizes_;
  std::vector<const mma::Inputs*> inputs_;
};

/// The forms of wgmma are so large that one build of them all would keep a run waiting.
std::string groupOf(const Instruction& form) {
  if (!form.isWarpgroup()) return familyOf(form);
  return fmt::format("wgmma{}{}", form.isSparse() ? " sparse" : "",
                     form.aIsShared ? " shared" : "");
}

Exercise exerciseOf(const Instruction& form) {
  const mma::PackedSizes sizes(form);
  const Products products(form);
  return {.name = form.ptx() + (form.aIsShared ? " (A in shared memory)" : ""),
          .group = groupOf(form),
          .needs = {formLike(form)},
          .opcodes = opcodesOf(form),
          .operands = Widths(sizes.thread, 32),
          .results = Widths(sizes.c, 32),
          .statement = form.isWarpgroup() ? fmt::format("multiplyInWarpgroup<{}, {}>(at, in, out);",
                                                        form.name(), form.aIsShared)
                                          : fmt::format("multiply<{}>(at, in, out);", form.name()),
          .declaration = formSourceOf(form),
          .wordsAfterSets = products.wordsAfterSets(),
          .draw = std::bind_front(&Products::draw, products),
          .correct = std::bind_front(&Products::correct, products)};
}

}  // namespace

void addMmaExercises(Exercises& all) {
  for (const Instruction& form : mma::allInstructions()) all.push_back(exerciseOf(form));
}

}  // namespace gb10::units
