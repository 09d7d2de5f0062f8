#include "suites/ssm_conv/conv_probe.h"

#include <fmt/core.h>

#include "suites/ssm_conv/layouts.h"

namespace gb10 {
namespace {

Build buildOf(const Params& params) {
  if (params.is("kernel", "plain")) return {.file = "ssm_conv/ssm_conv.cu", .opcodes = {"FFMA"}};
  if (!params.is("kernel", "tuned")) return {};
  if (params.find("call") != nullptr) {
    return {.file = "ssm_conv/ssm_conv_serving.cu",
            .defines = {params.is("type", "f32") ? "SAMPLE_F32" : "SAMPLE_BF16"},
            .opcodes = {"ACQBULK", "LDGSTS", "STG.E.128", "MUFU.EX2"}};
  }
  return {.file = "ssm_conv/ssm_conv_tuned.cu",
          .opcodes = {{"ACQBULK", "", "ssm_conv_tile_width4_f32"},
                      {"ACQBULK", "", "ssm_conv_token_width4_f32"},
                      {"LDG.E.128", "", "ssm_conv_tile_width4_f32"},
                      {"STG.E.64", "", "ssm_conv_tile_width4_f32"},
                      {"LDG.E.128", "", "ssm_conv_tile_width4_bf16"},
                      "MUFU.EX2"}};
}

/// GB10_OMIT drops the oldest tap, which only a few outputs or special weights could hide.
bool isOmittable(const Params& params) {
  const ConvOperation operation = convOperation(params);
  // A history of zeros is all that the oldest tap sees of a short sequence.
  const bool seesOnlyZeros = operation.batch && !operation.batch->readsState() &&
                             params.count("tokens") < operation.shape.width;
  return !buildOf(params).file.empty() && !params.is("values", "silu sweep") && !seesOnlyZeros &&
         operation.outputs() >= 32;
}

}  // namespace

Matrix convKernels(const RunSettings& settings, const std::vector<Value>& types) {
  if (!settings.ssmLibrary.empty()) {
    // A wrong file or name is refused while the run is planned, before any work on the GPU.
    const bool takesAll = convLibrary(settings).takesStruct();
    return Matrix()
        .axis("kernel", {"user"})
        .optionalAxis("type", takesAll ? types : std::vector<Value>{"f32"});
  }
  return Matrix().axis("kernel", {"plain", "tuned", "library"}).optionalAxis("type", types);
}

Matrix kernelsOnce(const RunSettings& settings, const std::vector<Value>& types) {
  return convKernels(settings, types).where([](const Params& params) {
    return !params.is("kernel", "library") || params.is("type", "f32");
  });
}

Matrix withEpilogues(const RunSettings& settings, const Matrix& kernels) {
  return kernels.optionalAxis("bias", {false, true})
      .optionalAxis("silu", {false, true})
      .where([&](const Params& params) {
        return !(params.flag("bias") && testsF32Signature(settings));
      });
}

Matrix withModelEpilogue(const RunSettings& settings, const Matrix& kernels) {
  return withEpilogues(settings, kernels).where([&](const Params& params) {
    // The library takes a bias by its second entry, so its f32 cases test the first.
    const bool takesBias = !testsF32Signature(settings) &&
                           !(params.is("kernel", "library") && params.is("type", "f32"));
    return params.flag("silu") && params.flag("bias") == takesBias;
  });
}

Matrix roundedAndExact(const RunSettings& settings, const Matrix& kernels) {
  const Matrix bare = withEpilogues(settings, kernels).where([](const Params& params) {
    return !params.flag("bias") && !params.flag("silu");
  });
  return withModelEpilogue(settings, kernels).axis("values", {"random"}) +
         bare.axis("values", {"integers"});
}

Matrix sized(const Matrix& matrix, const std::vector<Value>& widths,
             const std::vector<Value>& channels, const std::vector<Value>& tokens,
             const std::vector<Value>& seqs) {
  return matrix.axis("width", widths)
      .axis("channels", channels)
      .axis("tokens", tokens)
      .axis("seqs", seqs);
}

std::string describePlace(const ConvShape& shape, size_t index) {
  const Dim3 place = Dim3(shape.channels, shape.tokens, shape.seqs).place(index);
  return fmt::format("sequence {}, token {}, channel {}", place.z, place.y, place.x);
}

void checkConvShape(Case& test) {
  const ConvOperation operation = convOperation(test.params());
  ConvCase(test, operation, convLayout(test.params(), operation)).runAndCheck();
}

void checkLayout(Case& test) {
  const ConvOperation operation = convOperation(test.params());
  const ConvLayout dense = convLayout(test.params(), operation);
  ConvCase(test, operation, namedLayout(dense, test.params().text("layout"))).runAndCheck();
}

void checkPageEdge(Case& test) {
  const ConvOperation operation = convOperation(test.params());
  const Placement placement = test.params().is("edge", "end") ? Placement::kBeforeUnmappedPage
                                                              : Placement::kAfterUnmappedPage;
  ConvCase(test, operation, convLayout(test.params(), operation), placement).runAndCheck();
}

ProbeSpec convProbe(const RunSettings& settings, ProbeSpec spec) {
  spec.feature = "SSM conv";
  spec.build = buildOf;
  spec.omittable = isOmittable;
  spec.whyNotOmittable = "A library is built already, and some inputs do not need every tap.";
  spec.testsUsersLibrary = !settings.ssmLibrary.empty();
  return spec;
}

}  // namespace gb10
