// The tensor-core model against every form that tensor-mirror recorded on an RTX 5070 Ti.

#include <map>

#include <gtest/gtest.h>

#include "support/text.h"
#include "tests/common/sandbox.h"
#include "tests/reference/mma/rows.h"
#include "tests/reference/sm120/chains/chains.h"

namespace gb10::mma {
namespace {

constexpr size_t kDigits = 16;

/// By the name of the form.
std::map<std::string, std::string> recordedHashes() {
  std::map<std::string, std::string> hashes;
  for (const std::string& line :
       split(readFile(sourceFolder() / "tests/reference/sm120/rtx5070ti.txt"), '\n')) {
    if (!line.starts_with('#')) hashes.emplace(split(line, ' ').at(0), split(line, ' ').at(1));
  }
  return hashes;
}

/// Gives how many forms the filter takes.
size_t expectRecordedHashes(const std::string& filter) {
  size_t forms = 0;
  for (const auto& [name, hash] : recordedHashes()) {
    if (!matchesFilter(filter, name)) continue;
    const Instruction& form = rowNamed(name);
    EXPECT_EQ(hashOfChains(form, accumulationOf(form, Generation::kSm12x)).substr(0, kDigits), hash)
        << name;
    ++forms;
  }
  return forms;
}

TEST(Rtx5070Ti, RecordedEveryDenseFormOfUpTo32BitFloats) {
  const auto hashes = recordedHashes();
  EXPECT_EQ(hashes.size(), 102U);
  for (const Instruction& form : allInstructions()) {
    const bool isSuch = !form.isSparse() && !form.isWarpgroup() && form.accumulator != f64 &&
                        form.accumulator != s32;
    EXPECT_EQ(hashes.contains(form.name()), isSuch) << form.name();
  }
}

TEST(Rtx5070Ti, TheModelGivesItsShortForms) {
  EXPECT_EQ(expectRecordedHashes("*k4_*:*k8_*:*k16_*"), 16U);
}

TEST(Rtx5070Ti, TheModelGivesItsFormsOf32Bytes) {
  EXPECT_EQ(expectRecordedHashes("*k32_*-*_vec*"), 58U);
}

TEST(Rtx5070Ti, TheModelGivesItsBlockScaledForms) {
  EXPECT_EQ(expectRecordedHashes("*_vec*"), 28U);
}

TEST(Rtx5070Ti, AModelWithOneBitMoreOrLessDoesNot) {
  const Instruction& form = rowNamed("m16n8k4_f32_tf32_tf32");
  for (const int bits : {24, 26}) {
    EXPECT_NE(hashOfChains(form, {.alignmentBits = bits}).substr(0, kDigits),
              recordedHashes().at(form.name()));
  }
}

}  // namespace
}  // namespace gb10::mma
