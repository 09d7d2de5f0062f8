#include <algorithm>

#include <fmt/core.h>

#include "fixtures/golden/known_value.h"
#include "fixtures/probe/probe.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// Lower case gives ids that can be read: nameMaxPitch.
Matrix attributeMatrix() {
  std::vector<Value> names;
  for (const DeviceAttribute& attribute : deviceAttributes())
    names.emplace_back(lowerCase(attribute.name));
  return Matrix().axis("name", names);
}

void checkAttribute(Case& test) {
  const Device& device = test.device();
  static const KnownValues kKnown(dataFolder() / "golden" / "devices", device.name(), device.sm());
  const DeviceAttribute& attribute =
      *std::ranges::find(deviceAttributes(), test.params().text("name"),
                         [](const DeviceAttribute& each) { return lowerCase(each.name); });
  test.resolve("name", attribute.name);
  const std::optional<KnownValue> known = kKnown.find(attribute);

  Expectation expectation{.stage = Stage::kConfigure,
                          .basis = Basis::kInferred,
                          .source = "No value is expected; it is only recorded"};
  if (known) expectation = {.basis = known->basis, .source = known->source};
  if (attribute.dependsOn == DependsOn::kProduct || attribute.dependsOn == DependsOn::kHostLink) {
    // A client of the Multi-Process Service may be given a part of the device.
    expectation.inScope = device.attribute(CU_DEVICE_ATTRIBUTE_MPS_ENABLED) == 0;
  }
  test.expect(expectation);

  test.enter(Stage::kConfigure);
  int value = 0;
  const CUresult result = GB10_CUDA_TRY(
      cuDeviceGetAttribute, &value, static_cast<CUdevice_attribute>(attribute.id), device.handle());
  if (result == CUDA_ERROR_INVALID_VALUE && !expectation.isFirm()) {
    test.unsupported("this driver does not know the attribute");
  }
  if (result != CUDA_SUCCESS) throw DriverError("cuDeviceGetAttribute", result);
  if (known) test.offerToSabotage(std::span(&value, 1));
  test.record("value", value);
  if (!known) return;

  test.record("expected", known->value);
  test.enter(Stage::kCompare);
  if (value == known->value) {
    test.compared();
  } else {
    test.deviation(fmt::format("{} is {}, not {}", attribute.name, value, known->value));
  }
}

}  // namespace

GB10_SUITE(device, {.title = "What the GPU says of itself", .place = 40})

GB10_PROBE(
    device, Attribute,
    {.about = "A device attribute has the value known for this product or architecture. One "
              "that depends on the set-up is recorded.",
     .source = vendorDoc("https://docs.nvidia.com/cuda/cuda-driver-api/group__CUDA__DEVICE.html"),
     .matrix = attributeMatrix(),
     .whyNotOmittable = "No kernel runs.",
     .traits = {Trait::kReadsAttributes},
     .run = checkAttribute})

}  // namespace gb10
