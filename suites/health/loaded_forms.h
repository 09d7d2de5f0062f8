#pragma once

#include <string>
#include <vector>

#include "fixtures/probe/build.h"
#include "fixtures/reference/mma/instruction.h"

namespace gb10 {

/// A tensor-core instruction whose rate is measured.
struct LoadedForm {
  /// "bf16", as in the figure's name.
  std::string name;
  mma::Instruction instruction;

  /// The file of kernels/, with this instruction as its LoadedForm.
  Build buildOf(const std::string& file) const;
};

const std::vector<LoadedForm>& loadedForms();
const LoadedForm& loadedFormNamed(std::string_view name);

}  // namespace gb10
