// Bundles of the cases that a user's conv fails.

#include "tests/ssm/user_conv.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

class UserConvBundle : public UserConv {
 protected:
  ProcessResult bundle(const std::string& symbol, const std::string& id) const {
    return cts("bundle", symbol, {"report.json", "--case", id, "-o", "b.tar.gz"});
  }

  /// Runs the one case that the filter matches, and then the program of its bundle.
  ProcessResult reproduce(const std::string& symbol, const std::string& filter) const {
    const ProcessResult made = bundle(symbol, run(symbol, filter, 1).at(0).textOr("id"));
    EXPECT_THAT(made.output, HasSubstr("It has a standalone program")) << made.errors;
    sandbox_.run({"tar", "-xzf", "b.tar.gz"});
    const ProcessResult built = sandbox_.run(
        {GB10_CTS_COMPILER, "-std=c++17", "-Wall", "-Werror", "-Wl,--allow-shlib-undefined",
         "-isystem", GB10_CTS_CUDA_INCLUDE_DIR, "gb10-cts-bundle/repro.cpp", "-o", "repro",
         buildFolder() / "stand-in/libcuda.so.1"});
    EXPECT_EQ(built.status.code, 0) << built.errors;
    return sandbox_.run({"sh", "-c", "cd gb10-cts-bundle && ../repro"});
  }
};

TEST_F(UserConvBundle, RepeatsAWrongState) {
  const ProcessResult ran = reproduce("zeroes_short_state:struct",
                                      "*ConvUpdate*Bf16*callSlots_width4_channels136_tokens1_*");
  EXPECT_EQ(ran.status.code, 1);
  EXPECT_THAT(ran.output, testing::ContainsRegex("the captured output again.*of the state's"));
  EXPECT_EQ(sandbox_.read("gb10-cts-bundle/reference/state.bin").size(), 8 * 3 * 136 * 2);
}

TEST_F(UserConvBundle, RepeatsAWrongOutputOfTheF32Signature) {
  const ProcessResult ran = reproduce("writes_padding", "*layoutPadded_width4*");
  EXPECT_EQ(ran.status.code, 1);
  EXPECT_THAT(ran.output, testing::ContainsRegex("the captured output again.*element 136"));
}

TEST_F(UserConvBundle, TakesOnlyTheLibraryAndFunctionOfTheRun) {
  const std::string id = run("right", "*layoutPadded_width4*", 0).at(0).textOr("id");
  expectRefusal(bundle("wraps", id), "--ssm-symbol right");
  sandbox_.write("other.so", readFile(HOST_CONVS) + ' ');
  expectRefusal(sandbox_.cts({"bundle", "report.json", "--case", id, "-o", "b.tar.gz",
                              "--ssm-library", "other.so", "--ssm-symbol", "right"}),
                "not the file that the run tested");
}

}  // namespace
}  // namespace gb10
