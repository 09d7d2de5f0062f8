// cuBLASLt's matrix products. docs/libraries.md describes the suite.
#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "suites/common/library/device_product.h"
#include "suites/library/effort.h"
#include "support/multiples.h"
#include "support/text.h"

namespace gb10 {
namespace {

using product::Shape;
using product::Type;
using Layout = product::Scaling::Layout;

/// The weights of a model's layer, as its published configuration gives them.
struct Layer {
  const char* name;
  uint64_t outputs;
  uint64_t inputs;
  bool hasBias = false;
};

constexpr Layer kLayers[] = {{"llama_1b_up", 8192, 2048},
                             {"llama_8b_down", 4096, 14336},
                             {"qwen_7b_key", 512, 3584, true},
                             {"gpt_oss_expert", 5760, 2880, true},
                             {"gpt2_head", 50257, 768}};

const Type& typeOf(const Params& params) { return product::typeNamed(params.text("type")); }

const Layer& layerOf(const Params& params) {
  return *std::ranges::find(kLayers, params.text("layer"), &Layer::name);
}

Matrix everyType() {
  return Matrix().axis("type", valuesOf(std::views::transform(product::types(), &Type::name)));
}

DeviceProduct productOf(Case& test, const Shape& shape) {
  // NVIDIA defines only 0 for it. With 1, cuBLASLt 13.1 rounds f32 operands to tf32.
  if (test.params().is("type", "f32") &&
      environmentVariable("NVIDIA_TF32_OVERRIDE").value_or("0") != "0") {
    test.unsupported("NVIDIA_TF32_OVERRIDE is set, and may make cuBLAS round f32 operands to tf32.",
                     "Unset it if your programs need f32.");
  }
  // This holds until an algorithm has run.
  const Layout layout = typeOf(test.params()).scaling.layout;
  test.expect(layout == Layout::kTiled     ? "offers_tiled_scales"
              : layout == Layout::kByBlock ? "offers_hopper_scales"
                                           : "right_product");
  return {test, typeOf(test.params()), shape};
}

/// False if no algorithm runs. No GPU that takes tiled factors has been at hand, so the output of a
/// case that `restsOnTiles` binds nobody.
bool checkEveryAlgorithm(Case& test, DeviceProduct& product, bool restsOnTiles) {
  size_t ran = 0;
  std::string mistake;
  for (const DeviceProduct::Algorithm& algorithm : product.algorithms()) {
    product.choose(algorithm);
    if (!product.enqueue()) continue;
    ++ran;
    mistake = product.findMistake();
    if (!mistake.empty()) break;
  }
  if (ran == 0) return false;
  test.expect(restsOnTiles ? "tiled_scales" : "right_product");
  test.record("algorithms_offered", product.algorithms().size());
  test.record("algorithms_run", ran);
  if (mistake.empty()) {
    test.compared();
    return true;
  }
  if (ran > 1)
    mistake +=
        fmt::format(". The product was right by {} before it", counted(ran - 1, "algorithm"));
  if (restsOnTiles) {
    test.deviation(mistake);
  } else {
    test.mismatch(mistake);
  }
  return true;
}

void checkType(Case& test) {
  DeviceProduct product = productOf(test, {.m = 512, .n = 384, .k = 1024});
  if (!checkEveryAlgorithm(test, product, /*restsOnTiles=*/false)) product.refuse();
}

void checkShape(Case& test, Shape shape) {
  const Type& type = typeOf(test.params());
  const bool isTiled = type.scaling.layout == Layout::kTiled;
  // Where tiles have no padding, equal factors make their layout indifferent.
  const bool fillsTiles = (shape.m | shape.n | shape.k) % 128 == 0;
  shape.variesScales = type.scaling.block > 0 && !(isTiled && fillsTiles);
  DeviceProduct product = productOf(test, shape);
  if (!checkEveryAlgorithm(test, product, isTiled && shape.variesScales))
    test.unsupported(product.lackOfAlgorithm() + '.');
}

Shape shapeOfLayer(const Params& params) {
  const Layer& layer = layerOf(params);
  return {.m = layer.outputs,
          .n = params.count("tokens"),
          .k = layer.inputs,
          .hasBias = layer.hasBias && typeOf(params).takesBias()};
}

Matrix layersOfModels() {
  return everyType()
      .axis("layer", valuesOf(std::views::transform(kLayers, &Layer::name)))
      .axis("tokens", {1, 16, 128, 512})
      .where([](const Params& params) { return typeOf(params).takes(shapeOfLayer(params)); });
}

/// The others only pair one type's operands with another's sums.
bool isUsualType(const Params& params) {
  return !matchesFilter("f16_sums:bf16_to_f32:fp8_e5m2", params.text("type"));
}

/// Every layer for a token of bf16, and one layer for each type. A GB10 is slow at f64.
bool isUsualLayer(const Params& params) {
  const bool isFirstLayer = params.is("layer", kLayers[0].name);
  if (params.is("type", "bf16") && params.is("tokens", 1)) return true;
  return isFirstLayer && isUsualType(params) &&
         (params.is("tokens", 1) || (params.is("tokens", 128) && !params.is("type", "f64")));
}

/// Without its sizes.
Shape shapeOfLayout(const Params& params) {
  const std::string& transposes = params.text("ops");
  return {.batches = params.is("layout", "batched") ? 3U : 1U,
          .transposesA = transposes[0] == 't',
          .transposesB = transposes[1] == 't',
          .isPadded = params.is("layout", "padded"),
          .isMisaligned = params.is("layout", "misaligned"),
          .hasBias = params.is("layout", "bias")};
}

void checkRagged(Case& test) {
  const Type& type = typeOf(test.params());
  Shape shape = shapeOfLayout(test.params());
  const auto draw = [&](int64_t most, uint64_t unit) {
    return roundedUp<uint64_t>(test.random().integer(1, most), unit);
  };
  shape.m = draw(300, type.unitOfM());
  shape.n = draw(300, type.unitOfN());
  shape.k = draw(600, type.unitOfK());
  // Only padding lets the fastest kernels meet ragged edges.
  if (shape.batches > 1 || shape.hasBias) shape.isPadded = test.random().integer(0, 1) == 1;
  checkShape(test, shape);
}

Matrix raggedLayouts(const RunSettings& settings) {
  return everyType()
      .axis("ops", {"nn", "nt", "tn", "tt"})
      .axis("layout", {"packed", "padded", "misaligned", "batched", "bias"})
      .optionalAxis("draw", range(1, settings.thorough ? 8 : 1))
      .where([](const Params& params) { return typeOf(params).takes(shapeOfLayout(params)); });
}

/// All for bf16. For the others, every transpose with padding, and two layouts as models transpose.
bool isUsualLayout(const Params& params) {
  if (!params.is("draw", 1) || !isUsualType(params)) return false;
  return params.is("type", "bf16") || params.is("layout", "padded") ||
         (params.is("ops", "tn") &&
          (params.is("layout", "misaligned") || params.is("layout", "bias")));
}

std::string featureOf(const Params& params) { return "cuBLASLt " + params.text("type"); }

}  // namespace

// Early, since it leaves the cores free to compile the later suites' kernels.
GB10_SUITE(library, {.title = "NVIDIA's libraries", .place = 45})

GB10_PROBE(
    library, ProductType,
    {.about = "cuBLASLt offers an algorithm for each type, and each that it offers is exact.",
     .source = cublasManual(),
     .feature = featureOf,
     .matrix = usualOrAll(everyType(), isUsualType, settings),
     .whyNotOmittable = kLibrarysKernels,
     .run = checkType})

GB10_PROBE(
    library, ModelProduct,
    {.about = "Each algorithm that cuBLASLt offers for a layer of a real model is exact, for "
              "one token and for many.",
     .source = cublasManual(),
     .feature = featureOf,
     .matrix = usualOrAll(layersOfModels(), isUsualLayer, settings),
     .whyNotOmittable = kLibrarysKernels,
     .run = [](Case& test) { checkShape(test, shapeOfLayer(test.params())); }})

GB10_PROBE(
    library, RaggedProduct,
    {.about = "Each algorithm that cuBLASLt offers is exact on sizes that the seed draws, with "
              "transposes, padding, odd addresses, batches and bias.",
     .source = cublasManual(),
     .feature = featureOf,
     .matrix = usualOrAll(raggedLayouts(settings), isUsualLayout, settings),
     .whyNotOmittable = kLibrarysKernels,
     .run = checkRagged})

}  // namespace gb10
