// What formulas, types and buffers come to.
#include <cmath>
#include <set>

#include <gmock/gmock.h>

#include "fixtures/probe/case.h"
#include "fixtures/probe_file/mismatch.h"
#include "fixtures/probe_file/probe_file.h"
#include "support/error.h"
#include "tests/common/sandbox.h"

namespace gb10::probe_file {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

JsonReader text(const std::string& formula) {
  return JsonReader::parse('"' + formula + '"', "file");
}

TEST(Formula, FollowsC) {
  const std::map<std::string, std::string> values = {{"1 + 2 * 3", "7"},
                                                     {"(1 + 2) * 3", "9"},
                                                     {"10 - 3 - 2", "5"},
                                                     {"-7 / 2", "-3"},
                                                     {"-7 % 2", "-1"},
                                                     {"7 / 2.0f", "3.5"},
                                                     {"1 << 2 + 1", "8"},
                                                     {"1 | 6 ^ 3 & 2", "5"},
                                                     {"ceil_div(7, 2)", "4"},
                                                     {"ceil_div(8, 2)", "4"},
                                                     {"ceil_div(-7, 2)", "-3"},
                                                     {"min(2, max(n, 1))", "2"},
                                                     {"0x1e+1", "31"},
                                                     {"48K", "49152"},
                                                     {" 48 kib ", "49152"},
                                                     {"2M", "2097152"},
                                                     {".5", "0.5"},
                                                     {"-inf", "-inf"},
                                                     {"sqrt(16) + abs(-2)", "6.0"},
                                                     {"abs(-7) / 2", "3"},
                                                     {"exp(0) + tanh(0) + log(1) + erf(0)", "1.0"},
                                                     {"1 + 1 == 2", "1"},
                                                     {"1 < 2 << 1", "1"},
                                                     {"3 <= 2.5", "0"},
                                                     {"2 >= 2 != 1 > 2", "1"},
                                                     {"nan == nan", "0"},
                                                     {"1 & 2 == 2", "1"},
                                                     {"2 && 4", "1"},
                                                     {"1 || 0 && 0", "1"},
                                                     {"!n + !0", "1"},
                                                     {"0 && 1 / 0", "0"},
                                                     {"n || 1 / 0", "1"},
                                                     {"n > 9 ? 1 / 0 : n < 0 ? 1 : 2", "2"},
                                                     {"(1 ? 1 : 2.0) / 2", "0.5"},
                                                     {"0xFFFFFFFFFFFFFFFF >> 60", "15"}};
  for (const auto& [formula, value] : values) {
    EXPECT_EQ(evaluate(text(formula), {.values = {{"n", {5}}}}).text(), value) << formula;
  }
  EXPECT_EQ(evaluateWhole(JsonReader::parse("18446744073709551615", "file"), 0, UINT64_MAX),
            UINT64_MAX);
  EXPECT_EQ(evaluateWhole(text("1.5K"), 0, 9999), 1536);
}

TEST(Formula, NamesEachMistake) {
  const std::map<std::string, std::string> causes = {
      {"", "ends where a number"},
      {"1 +", "ends where a number"},
      {"(1", "')'"},
      {"1,024", "at ',024'"},
      {"010", "octal"},
      {"48Q", "cannot follow"},
      {"1 / 0", "divides by zero"},
      {"1.5 % 2", "needs integers"},
      {"1 << 65", "a shift by 65"},
      {"i", "'i' is no number"},
      {"sin(1)", "no function 'sin'"},
      {"x[0]", "cannot be indexed"},
      {"99999999999999999999", "too large"},
      {"0x", "malformed"},
      {std::string(100'000, '('), "up to 500 characters"}};
  for (const auto& entry : causes) {
    EXPECT_THAT([&] { evaluate(text(entry.first)); },
                ThrowsMessage<InputError>(HasSubstr(entry.second)));
  }
}

TEST(ElementType, RoundsWrapsAndKnowsItsRange) {
  const auto type = [](const char* name) { return ElementType::read(text(name)); };
  EXPECT_EQ(type("half").toBits(Number::real(1.0005)), 0x3C01);
  EXPECT_EQ(type("BF16").toBits({257}), 0x4380);
  EXPECT_EQ(type("uint8_t").toBits({257}), 1);
  EXPECT_EQ(type("i16").fromBits(0xFFFE).text(), "-2");
  EXPECT_EQ(type("int").toBits(Number::real(0.5)), std::nullopt);
  EXPECT_TRUE(type("s8").holds({-128}));
  EXPECT_FALSE(type("s8").holds({128}));
  EXPECT_FALSE(type("u64").holds({-1}));
  EXPECT_FALSE(type("f16").holds({70000}));
}

TEST(ElementType, ComparesFloatsByTheStatedRules) {
  const auto agrees = [](uint32_t actual, uint32_t expected, Tolerance tolerance = {}) {
    const auto bytes = [](const uint32_t& word) {
      return ByteView(reinterpret_cast<const uint8_t*>(&word), 4);
    };
    return describeMismatch(ElementType::read(text("f32")), bytes(actual), bytes(expected),
                            tolerance)
        .empty();
  };
  EXPECT_TRUE(agrees(0x80000000, 0));
  EXPECT_TRUE(agrees(0x7FFFFFFF, 0x7FC00000));
  EXPECT_FALSE(agrees(0x7FA57FA5, 0x7FC00000)) << "poison is no result";
  EXPECT_FALSE(agrees(0x7FFFFFFF, 0x3F800000, {1e30, 1}));
  EXPECT_FALSE(agrees(0x7F7FFFFF, 0x7F800000, {0, 1}));
  EXPECT_FALSE(agrees(0x3F800001, 0x3F800000));
  EXPECT_TRUE(agrees(0x40200000, 0x40000000, {0.25, 0.125}));
  EXPECT_FALSE(agrees(0x40200001, 0x40000000, {0.25, 0.125}));
}

TEST(Mismatch, TellsRoundingFromCorruption) {
  const auto describe = [](const std::vector<float>& actual, const std::vector<float>& expected) {
    return describeMismatch(*ElementType::find("f32"), Case::bytesOf(actual),
                            Case::bytesOf(expected), {1e-9, 0});
  };
  const float above = std::nextafter(1024.0F, 2048.0F);
  EXPECT_EQ(
      describe({1, above, 3}, {1, 1024, 3}),
      "1 of 3 differ; the first, at 1, is 1024.0001 [0x44800001] instead of 1024 "
      "[0x44800000]. Tolerance: absolute 1e-09, relative 0. Largest errors: absolute 0.000122 "
      "at 1, relative 1.19e-07 at 1, 1 ulp at 1. Of those that differ, 0 are NaN, 0 infinite "
      "and 0 unwritten");
  EXPECT_THAT(describe({1030, 0.75, -2, NAN, INFINITY, std::bit_cast<float>(kPoison), 1},
                       {1024, 0.125, 2, 1, 1, 1, 1}),
              testing::AllOf(HasSubstr("6 of 7 differ"),
                             HasSubstr("absolute 6 at 0, relative 5 at 1, 2147483648 ulp at 2"),
                             HasSubstr("1 are NaN, 1 infinite and 1 unwritten")));
  EXPECT_THAT(describeMismatch(*ElementType::find("s8"), Bytes{7, 0x80}, Bytes{8, 0x7F}, {},
                               [](uint64_t) { return 7; }),
              testing::AllOf(HasSubstr("absolute 255 at 1"), HasSubstr("1 unwritten (as they")));
}

class Reading : public testing::Test {
 protected:
  Invocation invoke(const std::string& keys, uint64_t seed = 1) {
    file_.emplace(sandbox.write("p.json", R"({"format_version": 1, )" + keys + '}'), seed);
    return file_->invocation(file_->matrix().points().back(), 1000);
  }
  Bytes fillOf(const std::string& keys, uint64_t seed = 1) {
    const UserBuffer buffer =
        invoke(R"("arguments": [{"name": "x", "type": "s8", )" + keys + "}]", seed).buffers[0];
    return buffer.bytesOf(buffer.fill);
  }

  Sandbox sandbox;

 private:
  std::optional<ProbeFile> file_;
};

TEST_F(Reading, SizesBuffersFromTheLaunch) {
  const Invocation made = invoke(R"json(
      "matrix": {"block": ["8x4"], "n": [100], "smem": ["maxPlus1"]},
      "launch": {"cluster": 2, "grid": ["ceil_div(n, block)", "block_y"]},
      "arguments": [{"name": "pair", "type": "u16", "value": ["n", "smem"]},
                    {"name": "out", "type": "u8", "count": "threads + twice"},
                    {"name": "twice", "type": "u8", "value": "2 * n"}])json");
  EXPECT_EQ(made.call.shape.text(), "grid 4x4, block 8x4, cluster 2, 1001 B shared");
  EXPECT_EQ(made.call.parameters[0].bytes, (Bytes{100, 0, 0xE9, 0x03}));
  EXPECT_EQ(made.buffers[0].count, 712);
}

TEST_F(Reading, FillsFromPatternsFormulasAndFiles) {
  sandbox.write("data/x.bin", "abc");
  EXPECT_EQ(fillOf(R"("count": 5, "fill": [1, -1])"), (Bytes{1, 255, 1, 255, 1}));
  EXPECT_EQ(fillOf(R"("count": 3, "fill": "200 * i")"), (Bytes{0, 200, 144}));
  EXPECT_EQ(fillOf(R"("fill": {"file": "data\\x.bin"})"), (Bytes{'a', 'b', 'c'}));
}

TEST_F(Reading, RandomFillsFollowTheirOwnSeedOrElseTheRuns) {
  const std::string seeded = R"("count": 99, "fill": {"seed": 5, "min": -1, "max": 1})";
  const Bytes values = fillOf(seeded);
  EXPECT_EQ(std::set(values.begin(), values.end()), (std::set<uint8_t>{0, 1, 255}));
  EXPECT_EQ(fillOf(seeded, 2), values);
  const std::string unseeded = R"("count": 99, "fill": "random")";
  EXPECT_EQ(fillOf(unseeded, 1), fillOf(unseeded, 1));
  EXPECT_NE(fillOf(unseeded, 1), fillOf(unseeded, 2));
}

}  // namespace
}  // namespace gb10::probe_file
