// Runs single instructions on tables of operands, with kernels/math/math_table.cu.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "fixtures/probe/case.h"
#include "fixtures/reference/arithmetic.h"
#include "suites/common/float_forms.h"

namespace gb10 {

/// An axis "op" of the forms' instructions.
template <class Form>
Matrix matrixOf(const std::vector<Form>& forms) {
  std::vector<Value> names;
  for (const Form& form : forms) names.emplace_back(form.instruction());
  return Matrix().axis("op", names);
}

template <class Form>
const Form& formOf(const std::vector<Form>& forms, const Params& params) {
  for (const Form& form : forms) {
    if (params.is("op", form.instruction())) return form;
  }
  throw std::logic_error("No form is called " + params.text("op"));
}

/// The name of an instruction's kernel.
std::string kernelFor(std::string_view instruction);

/// Adds the form's kernel to a build of kernels/math/math_table.cu.
void addKernel(Build& build, const TableForm& form);

/// One result for each set of operands, of which there must be a multiple of 512. A packed form
/// takes the even ones in its lower lane.
std::vector<uint64_t> runTable(Case& test, const Kernel& kernel, const TableForm& form,
                               const std::vector<Operands>& operands);

}  // namespace gb10
