#include <gmock/gmock.h>

#include "fixtures/golden/known_value.h"
#include "support/error.h"
#include "support/text.h"
#include "support/text_file.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

Path folder() { return sourceFolder() / "golden" / "devices"; }

/// "101376 receipt", or empty if the value is only recorded.
std::string known(const std::string& device, int sm, const std::string& name) {
  const auto attribute = std::ranges::find(deviceAttributes(), name, &DeviceAttribute::name);
  const auto value = KnownValues(folder(), device, sm)
                         .find(deviceAttributes().at(attribute - deviceAttributes().begin()));
  return value ? std::to_string(value->value) + ' ' + std::string(nameOf(value->basis)) : "";
}

TEST(GoldenDevices, AttributesAreThoseOfTheDriversHeader) {
  std::string header = readTextFile(GB10_CTS_CUDA_HEADER);
  std::erase(header, ' ');
  ASSERT_EQ(deviceAttributes().size(), 147U);
  for (const DeviceAttribute& attribute : deviceAttributes()) {
    EXPECT_TRUE(contains(
        header, "CU_DEVICE_ATTRIBUTE_" + attribute.name + '=' + std::to_string(attribute.id) + ','))
        << attribute.name;
  }
}

TEST(GoldenDevices, EveryProductKeepsTheRulesOfItsArchitecture) {
  const std::vector<GoldenDevice> products = readGoldenProducts(folder());
  ASSERT_FALSE(products.empty());
  for (const GoldenDevice& product : products) {
    for (const GoldenValue& rule : readArchitectureRules(folder(), product.sm).values) {
      const GoldenValue* own = product.find(rule.attribute.name);
      ASSERT_NE(own, nullptr) << product.name << ' ' << rule.attribute.name;
      EXPECT_EQ(own->value, rule.value) << product.name << ' ' << rule.attribute.name;
      EXPECT_EQ(rule.attribute.dependsOn, DependsOn::kArchitecture) << rule.attribute.name;
    }
  }
}

TEST(GoldenDevices, OnlyTheGb10sOwnHardwareBinds) {
  EXPECT_EQ(readGoldenDevice(folder(), "gb10").values.size(), 132U);
  EXPECT_EQ(known("NVIDIA GB10", 121, "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"), "101376 receipt");
  EXPECT_EQ(known("NVIDIA GB10", 121, "MULTIPROCESSOR_COUNT"), "48 receipt");
  EXPECT_EQ(known("NVIDIA GB10", 121, "DMA_BUF_SUPPORTED"), "0 inferred");
  for (const char* name : {"KERNEL_EXEC_TIMEOUT", "COMPUTE_MODE", "PCI_BUS_ID", "CLOCK_RATE",
                           "MPS_ENABLED", "HOST_MEMORY_POOLS_SUPPORTED"}) {
    EXPECT_EQ(known("NVIDIA GB10", 121, name), "") << name;
  }
}

TEST(GoldenDevices, AnUnlistedProductIsJudgedByItsArchitecture) {
  EXPECT_EQ(known("Another", 121, "MAX_BLOCKS_PER_MULTIPROCESSOR"), "24 vendor_doc");
  EXPECT_EQ(known("Another", 121, "TEXTURE_ALIGNMENT"), "512 inferred");
  EXPECT_EQ(known("Another", 121, "MULTIPROCESSOR_COUNT"), "");
  EXPECT_EQ(known("Another", 100, "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"), "232448 vendor_doc");
  EXPECT_EQ(known("Another", 130, "WARP_SIZE"), "32 vendor_doc");
  EXPECT_EQ(known("Another", 130, "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"), "");
}

TEST(GoldenDevices, AMisspeltAttributeIsNamed) {
  const Sandbox sandbox;
  const Path file = sandbox.write("a.json", R"({"format": 1, "name": "A", "basis": "claim",
      "source": "B", "compute_capability": "9.0", "attributes": {"WARP_SISE": 32}})");
  EXPECT_THAT([&] { readGoldenDevice(file, deviceAttributes()); },
              testing::ThrowsMessage<InputError>(HasSubstr("WARP_SISE")));
}

}  // namespace
}  // namespace gb10
