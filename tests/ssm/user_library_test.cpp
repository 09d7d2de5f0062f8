// `run --ssm-library` and `bench`, on the convs of host_convs.cpp under the stand-in driver.

#include "tests/ssm/user_conv.h"

namespace gb10 {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// The large cases add time here, but no code.
constexpr const char* kSmallCases = "-*ConvModels*:*channels10240*:*ConvLengths*";

TEST_F(UserConv, ARightOnePassesAndEverySabotageOfItIsCaught) {
  const std::vector<JsonReader> cases = run("right", kSmallCases, 0, {"--sabotage"});
  EXPECT_GT(cases.size(), 150);
  for (const JsonReader& result : cases) {
    EXPECT_EQ(result.textOr("verdict"), "pass") << result.textOr("id");
  }
}

TEST_F(UserConv, OneWithUnsignedOffsetsFailsJustPastTwoToThe32) {
  for (const JsonReader& result : run("wraps", "*ConvLargeOffsets*", 1)) {
    SCOPED_TRACE(result.textOr("id"));
    if (result.at("params").at("past").integer() == 31) {
      EXPECT_EQ(result.textOr("verdict"), "pass");
    } else {
      EXPECT_EQ(result.textOr("outcome"), "wrong_output");
      EXPECT_THAT(result.textOr("reason"), ContainsRegex("sequence [0-9]+, token [0-9]+, channel"));
    }
  }
}

TEST_F(UserConv, OneWithSignedOffsetsGivesWrongValuesNotFaults) {
  for (const JsonReader& result : run("wraps_signed", "*ConvLargeOffsets*past31*", 1)) {
    EXPECT_EQ(result.textOr("outcome"), "wrong_output") << result.textOr("id");
  }
}

TEST_F(UserConv, EachMistakeIsNamed) {
  const std::string padded = "*layoutPadded_width4*";
  EXPECT_THAT(reasonOfOnly("writes_padding", padded),
              HasSubstr("element 136 from the output's base"));
  EXPECT_THAT(reasonOfOnly("writes_input", padded), HasSubstr("wrote to its inputs"));
  EXPECT_THAT(reasonOfOnly("uses_tanh", "*SiluSweep_width4*"), HasSubstr("outputs are wrong"));
  EXPECT_THAT(reasonOfOnly("reads_ahead", "*edgeEnd*tokens63_*"), HasSubstr("Segmentation fault"));
}

TEST_F(UserConv, ACrashAHangOrARefusalCostsOneCase) {
  const std::vector<JsonReader> cases =
      run("fails_at_odd_widths", "*ConvWidths*Integers*channels131*", 1, {"--timeout", "3"});
  ASSERT_EQ(cases.size(), 16);
  const std::map<int64_t, std::string> failures = {{5, "crash"}, {7, "timeout"}, {9, "refused"}};
  for (const JsonReader& result : cases) {
    const int64_t width = result.at("params").at("width").integer();
    if (failures.contains(width)) {
      EXPECT_EQ(result.textOr("outcome"), failures.at(width));
      EXPECT_EQ(result.textOr("verdict"), "fail");
    } else {
      EXPECT_EQ(result.textOr("verdict"), width == 15 ? "unsupported" : "pass") << width;
    }
  }
}

TEST_F(UserConv, AWrongFileOrNameIsBadInput) {
  sandbox_.write("conv.cu", std::string(100, '/'));
  for (const std::string command : {"run", "bench"}) {
    expectRefusal(cts(command, "misspelt", {}), "does not export misspelt");
    expectRefusal(sandbox_.cts({command, "--ssm-library", "conv.cu", "--ssm-symbol", "f"}),
                  "nvcc -shared");
    expectRefusal(sandbox_.cts({command, "--ssm-library", "none.so", "--ssm-symbol", "f"}),
                  "none.so");
    expectRefusal(sandbox_.cts({command, "--ssm-symbol", "f"}), "--ssm-library");
  }
}

TEST_F(UserConv, BenchRefusesBadShapesAndTypes) {
  for (const std::string shape :
       {"128", "128x", "128xx2", "1x2x3x4", "0x8", "8x-1", "ax8", "4000000000x4000000000"}) {
    expectRefusal(sandbox_.cts({"bench", "--shape", shape}), "--shape");
  }
  expectRefusal(sandbox_.cts({"bench", "--type", "f64"}), "f32, bf16 and f16");
  expectRefusal(cts("bench", "right", {"--type", "bf16"}), "the function is f32");
}

TEST_F(UserConv, BenchKeepsToItsShareOfMemory) {
  const ProcessResult result = sandbox_.cts({"bench", "--shape", "1000000x1000000"});
  EXPECT_EQ(result.status.code, 3);
  EXPECT_THAT(result.errors, HasSubstr("give a smaller --shape"));
}

TEST_F(UserConv, BenchTimesNoKernelThatIsWrong) {
  const ProcessResult result = sandbox_.cts({"bench", "--shape", "8x3", "--type", "F32", "--json"});
  ASSERT_EQ(result.status.code, 1) << result.errors;
  const JsonReader timing = JsonReader::parse(result.output, "output").at("results").items().at(0);
  ASSERT_EQ(timing.at("kernels").items().size(), 2);
  for (const JsonReader& kernel : timing.at("kernels").items()) {
    EXPECT_FALSE(kernel.find("time_us"));
    EXPECT_THAT(kernel.textOr("reason"), HasSubstr("24 of 24 outputs are wrong"));
  }
}

}  // namespace
}  // namespace gb10
