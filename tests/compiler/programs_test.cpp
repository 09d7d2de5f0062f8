#include <cstring>
#include <set>

#include <gmock/gmock.h>

#include "suites/compiler/generator/gpu_tester.h"
#include "suites/compiler/generator/listing.h"
#include "suites/compiler/generator/values.h"
#include "support/error.h"
#include "support/text.h"

namespace gb10::compiler {
namespace {

uint64_t firstOutput(const std::string& listing) {
  const Program program = readListing(split(listing, ';'));
  uint64_t value = 0;
  std::memcpy(&value, &expectedOutput(program)[Layout(program).outputOffset(0)],
              bitsOf(program.registers[program.outputs[0]].kind) / 8);
  return value;
}

TEST(Interpreter, FollowsGuardsBranchesLoopsAndMemory) {
  EXPECT_EQ(
      firstOutput("input r0 0x7fffffff; add.u32 r0 r0 0x1; add.sat.s32 r0 0x8000 r0; output r0"),
      0x80008000);
  EXPECT_EQ(firstOutput("input p0 0x1; mov.b32 r1 0x1; @!p0 mov.b32 r1 0x2; @p0 if; shl.b32 r1 r1 "
                        "0x4; else; mov.b32 r1 0x0; end; output r1"),
            0x10);
  EXPECT_EQ(firstOutput("mov.b32 r0 0x0; loop r1 0xfe; setp.eq.u32 p0 r1 0x4; @p0 break; add.u32 "
                        "r0 r0 r1; end; output r0"),
            0 + 1 + 2 + 3);
  EXPECT_EQ(firstOutput("st.local.v2.u16 0x25 0x1234 0x80ff; ld.local.s8 r0 0x7; output r0"),
            0xFFFFFF80);
  EXPECT_EQ(firstOutput("cvt.rp.f32.u64 f0 0x8000000000000001; output f0"), 0x5F000001);
}

TEST(Interpreter, TakesAnyNanButNoPoison) {
  const Program program = readListing({"sqrt.rn.f32 f0 0xbf800000", "output f0"});
  const auto isTaken = [&](uint32_t word) {
    Bytes expected = expectedOutput(program);
    Bytes actual = expected;
    std::memcpy(actual.data(), &word, sizeof word);
    adoptNans(program, actual, expected);
    return !findDifference(program, actual, expected);
  };
  EXPECT_TRUE(isTaken(0xFFC00001));
  EXPECT_FALSE(isTaken(0x7F800000));
  EXPECT_FALSE(isTaken(kPoison));
}

TEST(Generator, GivesTheSameProgramsAndAnswersOnEveryMachine) {
  std::string all;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Program program = generateProgram(seed, seed % 2 == 0 ? Language::kPtx : Language::kCuda);
    all += join(listingOf(program, 31), ";") + std::string(asText(expectedOutput(program)));
  }
  // A change to the generator changes this, and the fixed set must then be run on a GPU again.
  EXPECT_EQ(stableHash(all), 15307914390691094773U);
}

TEST(Generator, UsesEveryRowAndFormAndShufflesOnlyWithAWholeWarp) {
  std::set<std::string_view> names;
  for (uint64_t seed = 0; seed < 6000; ++seed) {
    const Program program = generateProgram(seed, Language::kPtx);
    forEachStatement(program.statements,
                     [&](const Statement& statement) { names.insert(statement.name()); });
    ASSERT_NO_THROW(expectedOutput(program)) << seed;
    ASSERT_LE(kLanes * std::max(Layout(program).inputBytes, Layout(program).outputBytes),
              GpuTester::kBufferBytes);
  }
  EXPECT_EQ(names.size(), allRows().size() + 3);
}

TEST(Listing, ReadsBackAsTheSameProgram) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const std::vector<std::string> listing = listingOf(generateProgram(seed, Language::kPtx), 5);
    const std::vector<std::string> again = listingOf(readListing(listing), 0);
    ASSERT_EQ(listingOf(readListing(again), 0), again);
    ASSERT_EQ(again.size(), listing.size());
  }
  for (const char* const wrong : {"add.u32 r0 r1", "add.u32 r0 r1 h2", "add.u16 h0 h1 0x10000",
                                  "frobnicate r0", "end", "output r0 r1"}) {
    EXPECT_THROW(readListing({wrong}), InputError) << wrong;
  }
}

/// Whether two instructions that differ in a sign alone mean the same.
bool isSignless(const std::string& name) {
  return matchesFilter("add.*:sub.*:addc.*:subc.*:mul.lo.*:mad.lo.*-*.sat.*", name) ||
         matchesFilter("cvt.?16.?32:cvt.?16.?64:cvt.?32.?64:cvt.?8.?32", name);
}

TEST(Rows, EachAloneTellsItsInstructionFromEveryNearNeighbour) {
  size_t pairs = 0;
  for (const Row& row : allRows()) {
    Random random(1);
    Program program = programOfRow(row, random);
    const Bytes expected = expectedOutput(program);
    const std::vector<std::string> own = split(row.name, '.');
    for (const Row& other : allRows()) {
      const std::vector<std::string> words = split(other.name, '.');
      if (other.signature != row.signature || other.space != row.space ||
          words.size() != own.size())
        continue;
      const auto [ours, theirs] = std::ranges::mismatch(own, words);
      if (ours == own.end() || !std::equal(ours + 1, own.end(), theirs + 1)) continue;
      if (ours != own.begin() && ours->substr(1) == theirs->substr(1) &&
          contains("su", ours->substr(0, 1)) && isSignless(row.name))
        continue;
      // For a result that is never negative, toward zero is down.
      const bool isZeroOrDown = matchesFilter("r[zm]*", *ours) && matchesFilter("r[zm]*", *theirs);
      if (isZeroOrDown && matchesFilter("sqrt.*:cvt.*.u*", row.name)) continue;
      program.statements[0].row = &other;
      const Bytes swapped = expectedOutput(program);
      Bytes tolerant = expected;
      adoptNans(program, swapped, tolerant);
      EXPECT_TRUE(tolerant != swapped) << row.name << " and " << other.name;
      ++pairs;
    }
  }
  EXPECT_GT(pairs, 2000);
}

TEST(Rows, AllCompileForAGb10OnBothRoutes) {
  const Ptxas ptxas;
  for (const char* const name : {"ptxas", "nvrtc"}) {
    const Route route(name, Target::parse("sm_121a"), ptxas);
    std::vector<Program> programs;
    Random random(1);
    for (const Row& row : allRows()) {
      if (route.language() == Language::kPtx || !row.cuda.empty())
        programs.push_back(programOfRow(row, random));
    }
    const Compilation compiled = route.compile(programs);
    EXPECT_TRUE(compiled.succeeded) << compiled.log;
  }
}

}  // namespace
}  // namespace gb10::compiler
