#include "suites/ssm_conv/serving_probe.h"

namespace gb10 {

Matrix servingKernels() {
  return withModelEpilogue(convKernels({"f32", "bf16"})).where([](const Params& params) {
    return !params.is("kernel", "plain") &&
           !(params.is("kernel", "tuned") && params.is("type", "f32"));
  });
}

Matrix servingLibraries() {
  return servingKernels().where([](const Params& params) { return !params.is("kernel", "tuned"); });
}

Matrix called(const Matrix& kernels, const std::vector<Value>& calls,
              const std::vector<Value>& orders, const std::vector<Value>& states) {
  // "channels" is the default of both, and stays out of the ids.
  const auto crossed = [](const Matrix& matrix, const std::string& axis,
                          const std::vector<Value>& values) {
    return values.front() == "channels" ? matrix.optionalAxis(axis, values)
                                        : matrix.axis(axis, values);
  };
  return crossed(crossed(kernels.axis("call", calls), "order", orders), "state", states);
}

ProbeSpec servingProbe(ProbeSpec spec) {
  spec.matrix = spec.matrix.where([](const Params& params) {
    const bool isInSample =
        !params.is("type", "f16") && !params.is("width", 2) && !params.is("width", 3);
    return isInSample || !params.is("kernel", "tuned");
  });
  spec = convProbe(std::move(spec));
  if (testsF32Signature()) spec.audience = Audience::kBuiltIn;
  return spec;
}

ProbeSpec builtInServingProbe(ProbeSpec spec) {
  spec = servingProbe(std::move(spec));
  spec.audience = Audience::kBuiltIn;
  return spec;
}

}  // namespace gb10
