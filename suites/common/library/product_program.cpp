#include "suites/common/library/product_program.h"

#include <fmt/core.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/script.h"
#include "suites/common/library/cublas_names.h"
#include "suites/common/library/device_product.h"

namespace gb10 {
namespace {

void writeProduct(Script& script, const product::ExactProduct& product) {
  script.add("Product product;");
  const auto set = [&](std::string_view field, const auto& value) {
    script.add(fmt::format("product.{} = {};", field, value));
  };
  const auto bytesOf = [&](const char* name, const product::Stored& stored) {
    return fmt::format("repeated({}, {})", script.data(stored.period, name), stored.bytes);
  };
  set("computeType", cublas::computeTypeOf(product.type).name);
  set("scalarType", cublas::dataTypeOf(cublas::scalarTypeOf(product.type)).name);
  set("operationOfA", cublas::operationOf(product.shape.transposesA).name);
  set("operationOfB", cublas::operationOf(product.shape.transposesB).name);
  set("batches", product.shape.batches);
  set("mostWorkspaceBytes", kMostWorkspaceBytes);
  if (product.shape.isDense) set("reductions", "CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE");
  for (const auto& [name, stored] :
       {std::pair{"a", &product.a}, {"b", &product.b}, {"expected", &product.d}}) {
    set(name, fmt::format("{{{}, /*rows*/ {}, /*columns*/ {}, /*ld*/ {}, /*batch stride*/ {},\n"
                          "               /*offset in bytes*/ {}, {}}}",
                          cublas::dataTypeOf(stored->type).name, stored->rows, stored->columns,
                          stored->columnStride, stored->batchStride, stored->offsetBytes,
                          bytesOf(name, *stored)));
  }
  for (const auto& [name, stored] : {std::pair{"bias", &product.bias},
                                     {"scalesOfA", &product.scalesOfA},
                                     {"scalesOfB", &product.scalesOfB}}) {
    if (stored->bytes > 0) set(name, bytesOf(name, *stored));
  }
  if (product.scalesOfA.bytes > 0) set("scaleMode", cublas::scaleModeOf(product.type.scaling).name);
  set("elementBytes", product.d.type.bytes());
  script.add("multiply(product);");
}

}  // namespace

void describeProgram(Case& test, const product::ExactProduct& product) {
  Capture(test).describeProgram(
      "replay_product.h", [&](Script& script) { writeProduct(script, product); }, "-lcublasLt");
}

}  // namespace gb10
