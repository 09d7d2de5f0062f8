// A program's right answer, from the CPU.
#pragma once

#include <array>
#include <optional>

#include "suites/compiler/generator/program.h"

namespace gb10::compiler {

/// Every thread's output record, with poison where the kernel stores nothing.
Bytes expectedOutput(const Program& program);

/// What a statement last wrote in each thread, or else what its register held at the start.
std::vector<uint64_t> valuesWrittenBy(const Program& program, const Statement& statement);

/// One thread's run of an instruction.
struct Execution {
  unsigned thread = 0;
  std::array<uint64_t, 4> operands{};
};
std::vector<Execution> executionsOf(const Program& program, const Statement& statement);

/// Takes the NaNs of `actual` into `expected` where that has a NaN too, since their bits are open.
void adoptNans(const Program& program, ByteView actual, Bytes& expected);

struct Difference {
  unsigned thread = 0;
  /// An index of the program's outputs, or nothing for scratch memory and padding.
  std::optional<size_t> output;
  size_t offset = 0;
  uint64_t expected = 0;
  uint64_t actual = 0;

  bool operator==(const Difference&) const = default;
};

/// The first place where the output is wrong, if there is one. `expected` has adopted its NaNs.
std::optional<Difference> findDifference(const Program& program, ByteView actual,
                                         ByteView expected);

}  // namespace gb10::compiler
