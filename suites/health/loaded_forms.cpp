#include "suites/health/loaded_forms.h"

#include <algorithm>

#include "fixtures/probe/matrix.h"
#include "suites/common/mma_form_source.h"
#include "suites/common/mma_opcodes.h"

namespace gb10 {

Build LoadedForm::buildOf(const std::string& file) const {
  return {.file = file,
          .name = idPart(std::filesystem::path(file).stem().string() + ' ' + name),
          .prelude =
              mma::formSourceOf(instruction) + "using LoadedForm = " + instruction.name() + ";\n",
          .needs = {mma::formLike(instruction)},
          .opcodes = mma::opcodesOf(instruction)};
}

const std::vector<LoadedForm>& loadedForms() {
  constexpr mma::Instruction kNvfp4{.k = 64,
                                    .a = mma::e2m1Packed,
                                    .b = mma::e2m1Packed,
                                    .kind = "mxf4nvf4",
                                    .scales = 4,
                                    .scale = mma::ue4m3};
  static const std::vector<LoadedForm> forms = [&] {
    mma::Instruction sparse = kNvfp4;
    sparse.k *= 2;
    sparse.sparsity = mma::Sparsity::kOrdered;
    return std::vector<LoadedForm>{
        {"tf32", {.k = 8, .a = mma::tf32, .b = mma::tf32}},
        {"f16", {.k = 16, .a = mma::f16, .b = mma::f16}},
        {"bf16", {.k = 16, .a = mma::bf16, .b = mma::bf16}},
        {"int8", {.k = 32, .a = mma::s8, .b = mma::s8, .accumulator = mma::s32}},
        // Hopper makes the older spelling out of f16 instructions, whose rate is there already.
        {"fp8", {.k = 32, .a = mma::e4m3, .b = mma::e4m3, .kind = "f8f6f4"}},
        {"mxfp8",
         {.k = 32,
          .a = mma::e4m3,
          .b = mma::e4m3,
          .kind = "mxf8f6f4",
          .scales = 1,
          .scale = mma::ue8m0}},
        {"mxfp4",
         {.k = 64,
          .a = mma::e2m1Packed,
          .b = mma::e2m1Packed,
          .kind = "mxf4",
          .scales = 2,
          .scale = mma::ue8m0}},
        {"nvfp4", kNvfp4},
        {"sparse_nvfp4", sparse}};
  }();
  return forms;
}

const LoadedForm& loadedFormNamed(std::string_view name) {
  return *std::ranges::find(loadedForms(), name, &LoadedForm::name);
}

}  // namespace gb10
