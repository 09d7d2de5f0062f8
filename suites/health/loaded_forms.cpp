#include "suites/health/loaded_forms.h"

#include <algorithm>

#include "fixtures/probe/matrix.h"
#include "suites/common/mma_form_source.h"
#include "suites/common/mma_opcodes.h"

namespace gb10 {

Build LoadedForm::buildOf(const std::string& file) const {
  return {.file = file,
          .name = idPart(file.substr(0, file.find('.')) + ' ' + name),
          .prelude =
              mma::formSourceOf(instruction) + "using LoadedForm = " + instruction.name() + ";\n",
          .needs = {mma::formLike(instruction)},
          .opcodes = mma::opcodesOf(instruction)};
}

const std::vector<LoadedForm>& loadedForms() {
  using namespace mma;
  constexpr Instruction kNvfp4{
      .k = 64, .a = e2m1Packed, .b = e2m1Packed, .kind = "mxf4nvf4", .scales = 4, .scale = ue4m3};
  static const std::vector<LoadedForm> forms = [&] {
    Instruction sparse = kNvfp4;
    sparse.k *= 2;
    sparse.sparsity = Sparsity::kOrdered;
    return std::vector<LoadedForm>{
        {"tf32", {.k = 8, .a = tf32, .b = tf32}},
        {"f16", {.k = 16, .a = f16, .b = f16}},
        {"bf16", {.k = 16, .a = bf16, .b = bf16}},
        {"int8", {.k = 32, .a = s8, .b = s8, .accumulator = s32}},
        // Hopper makes the older spelling out of f16 instructions, whose rate is there already.
        {"fp8", {.k = 32, .a = e4m3, .b = e4m3, .kind = "f8f6f4"}},
        {"mxfp8", {.k = 32, .a = e4m3, .b = e4m3, .kind = "mxf8f6f4", .scales = 1, .scale = ue8m0}},
        {"mxfp4",
         {.k = 64, .a = e2m1Packed, .b = e2m1Packed, .kind = "mxf4", .scales = 2, .scale = ue8m0}},
        {"nvfp4", kNvfp4},
        {"sparse_nvfp4", sparse}};
  }();
  return forms;
}

const LoadedForm& loadedFormNamed(std::string_view name) {
  return *std::ranges::find(loadedForms(), name, &LoadedForm::name);
}

}  // namespace gb10
