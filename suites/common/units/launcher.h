#pragma once

#include <map>
#include <span>
#include <vector>

#include "fixtures/probe/case.h"
#include "suites/common/units/groups.h"

namespace gb10::units {

/// An exercise with the operands of one round.
struct Drawn {
  const Exercise* exercise = nullptr;
  Records operands;
};

/// What came back for it. It lasts until the next run.
struct Reply {
  std::span<Answer> answers;
  std::span<const uint32_t> results;
};

/// Runs exercises with a block on every SM. Each block takes all the shared memory that it may, so
/// that no SM holds two at once.
class Launcher {
 public:
  /// Loads the groups' kernels, and takes the memory that the largest group needs.
  Launcher(Case& test, const std::vector<const Group*>& groups);

  unsigned sms() const { return sms_; }
  const Kernel& kernelOf(const Exercise& exercise) const { return kernels_.at(exercise.kernel); }

  /// Takes exercises of one group. The results are those of the first answer's warp, which `turn`
  /// chooses.
  std::vector<Reply> run(std::span<const Drawn> work, unsigned turn);
  /// The results are each step's, of one lane of each warp of these two SMs.
  Reply trace(const Drawn& drawn, unsigned lane, unsigned firstSm, unsigned secondSm);

 private:
  std::vector<Reply> run(std::span<const Drawn> work, Job job);

  Case& test_;
  unsigned sms_;
  unsigned sharedBytes_;
  std::map<std::string, Kernel> kernels_;
  Buffer<Task> tasks_;
  Buffer<uint32_t> tables_;
  Buffer<Answer> answers_;
  Buffer<uint32_t> results_;
  Buffer<uint32_t> scratch_;
  std::vector<Answer> lastAnswers_;
  std::vector<uint32_t> lastResults_;
};

}  // namespace gb10::units
