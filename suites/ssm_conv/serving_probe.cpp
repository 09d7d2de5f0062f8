#include "suites/ssm_conv/serving_probe.h"

namespace gb10 {

Matrix servingKernels(const RunSettings& settings) {
  return withModelEpilogue(settings, convKernels(settings, {"f32", "bf16"}))
      .where([](const Params& params) {
        return !params.is("kernel", "plain") &&
               !(params.is("kernel", "tuned") && params.is("type", "f32"));
      });
}

Matrix servingLibraries(const RunSettings& settings) {
  return servingKernels(settings).where(
      [](const Params& params) { return !params.is("kernel", "tuned"); });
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

ProbeSpec servingProbe(const RunSettings& settings, ProbeSpec spec) {
  spec.matrix = spec.matrix.where([](const Params& params) {
    const bool isInSample =
        !params.is("type", "f16") && !params.is("width", 2) && !params.is("width", 3);
    return isInSample || !params.is("kernel", "tuned");
  });
  spec = convProbe(settings, std::move(spec));
  if (testsF32Signature(settings)) spec.testsUsersLibrary = false;
  return spec;
}

ProbeSpec builtInServingProbe(const RunSettings& settings, ProbeSpec spec) {
  spec = servingProbe(settings, std::move(spec));
  spec.testsUsersLibrary = false;
  return spec;
}

}  // namespace gb10
