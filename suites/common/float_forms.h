// The floating-point instructions that take one type, as tables.
#pragma once

#include <string>
#include <vector>

#include "fixtures/reference/approximation.h"
#include "fixtures/reference/arithmetic.h"

namespace gb10 {

struct TableForm {
  /// Without the type: "fma.rn".
  std::string mnemonic;
  FloatFormat format;
  /// Two 16-bit values in each register.
  bool packed = false;
  int operands = 1;
  std::string opcode;

  std::string instruction() const;
};

struct RoundedForm : TableForm {
  Operation operation;
  Rounding rounding;
};

struct ApproximateForm : TableForm {
  Approximation function;
  /// It takes subnormal numbers as zero.
  bool flushes = false;
};

const std::vector<RoundedForm>& roundedForms();
const std::vector<ApproximateForm>& approximateF32Forms();
const std::vector<ApproximateForm>& approximateHalfForms();

}  // namespace gb10
