#include <cstdio>

#include <gmock/gmock.h>

#include "support/text.h"

namespace {

/// CTest takes any test that prints GoogleTest's mark of a skip as skipped, so this ends it first.
class SkipsAreFailures : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.skipped()) return;
    std::fprintf(stderr, "GB10_CTS_FORBID_SKIPS is set, and this test cannot run: %s\n",
                 result.message());
    std::_Exit(1);
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  if (gb10::environmentFlag("GB10_CTS_FORBID_SKIPS")) {
    testing::UnitTest::GetInstance()->listeners().Append(new SkipsAreFailures);
  }
  return RUN_ALL_TESTS();
}
