#include <gtest/gtest.h>

#include "fixtures/verdict/expectations.h"
#include "support/error.h"
#include "support/json_reader.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

TEST(Expectations, BindOnlyInTheirScope) {
  const Sandbox box;
  const ExpectationFile file(box.write("s.json", R"({"format_version": 1, "expectations": {"k": [
      {"scope": {"sm": [121], "driver_from": 595, "driver_to": 595}, "basis": "receipt", "source": "a"},
      {"scope": {"name": "H100"}, "basis": "measured", "source": "b"}]}})"));
  EXPECT_TRUE(file.find("k", {121, "NVIDIA GB10", "595.45.04"}).isFirm());
  EXPECT_FALSE(file.find("k", {121, "NVIDIA GB10", "580.95.05"}).isFirm());
  EXPECT_FALSE(file.find("k", {121, "NVIDIA GB10", ""}).isFirm());
  EXPECT_EQ(file.find("k", {90, "NVIDIA H100 80GB HBM3", "580.1"}).source, "b");
  EXPECT_FALSE(file.find("k", {90, "NVIDIA H200", "580.1"}).isFirm());
  EXPECT_THROW(file.find("other", {}), InputError);
}

Scope scopeOf(const std::string& json) {
  return Scope::of(JsonReader::parse(R"({"scope": )" + json + "}", "s.json"));
}

TEST(Scopes, TakeToolkitsAsFarAsTheyAreSpeltOut) {
  const Scope scope = scopeOf(R"({"toolkit_from": "13.0.50", "toolkit_to": "13.1"})");
  for (const char* const inside : {"13.0.50", "13.0.88", "13.1", "13.1.115"}) {
    EXPECT_TRUE(scope.holds({.toolkitVersion = inside})) << inside;
  }
  for (const char* const outside : {"13.0.48", "13.2.0", "13.10.1", "14.0", "", "unknown"}) {
    EXPECT_FALSE(scope.holds({.toolkitVersion = outside})) << outside;
  }
}

TEST(Scopes, RefuseWhatIsNoRange) {
  for (const char* const wrong :
       {R"({"toolkit_from": 13.1})", R"({"toolkit_to": "13.x"})", R"({"driver_to": ""})",
        R"({"driver_from": 595, "driver_to": "580.95"})"}) {
    EXPECT_THROW(scopeOf(wrong), InputError) << wrong;
  }
}

}  // namespace
}  // namespace gb10
