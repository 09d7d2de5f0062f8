#pragma once

#include <string>

#include "fixtures/reference/mma/model.h"

namespace gb10::mma {

/// The SHA-256 of what the model makes of tensor-mirror's inputs for a form: chains of
/// instructions, each of which takes the one before's D for its C.
std::string hashOfChains(const Instruction& form, const Accumulation& accumulation);

/// The form as sm_120 computes it when the bits around an e2m1 are not zero. It reads them too.
inline Instruction withPaddingRead(Instruction form) {
  if (form.a == e2m1) form.a = e2m3;
  if (form.b == e2m1) form.b = e2m3;
  return form;
}

}  // namespace gb10::mma
