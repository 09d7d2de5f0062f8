// What must hold of the work that every unit does.

#include <set>

#include <gmock/gmock.h>

#include "fixtures/cubin/cubin.h"
#include "fixtures/reference/conversion.h"
#include "fixtures/reference/instructions/row.h"
#include "fixtures/reference/mma/instruction_table.h"
#include "fixtures/toolchain/nvrtc.h"
#include "suites/common/float_forms.h"
#include "suites/common/units/groups.h"
#include "support/parallel.h"
#include "tests/common/sandbox.h"

namespace gb10::units {
namespace {

std::map<std::string, const Exercise*> exercisesByName() {
  std::map<std::string, const Exercise*> all;
  for (const Group& group : allGroups()) {
    for (const Exercise& exercise : group.exercises)
      EXPECT_TRUE(all.emplace(exercise.name, &exercise).second) << exercise.name;
  }
  return all;
}

Records drawnFor(const Exercise& exercise, uint64_t seed) {
  Records operands = exercise.blankOperands();
  Random random(seed);
  exercise.draw(operands, random);
  return operands;
}

TEST(Exercises, HoldEveryRowOfEveryTableWithEnoughOperands) {
  std::vector<std::string> names;
  for (const compiler::Row& row : compiler::allRows()) names.push_back(row.name);
  for (const Conversion& form : allConversions()) names.push_back(form.instruction());
  for (const RoundedForm& form : roundedForms()) names.push_back(form.instruction());
  for (const ApproximateForm& form : approximateF32Forms()) names.push_back(form.instruction());
  for (const ApproximateForm& form : approximateHalfForms()) names.push_back(form.instruction());
  for (const mma::Instruction& form : mma::allInstructions())
    names.push_back(form.ptx() + (form.aIsShared ? " (A in shared memory)" : ""));
  const auto all = exercisesByName();
  for (const std::string& name : names) {
    ASSERT_TRUE(all.contains(name)) << name;
    EXPECT_GE(all.at(name)->sets, 4096) << name;
  }
}

TEST(Exercises, EachModelRefusesWrongResultsAndTakesItsOwn) {
  std::vector<const Exercise*> modelled;
  for (const auto& [name, exercise] : exercisesByName()) {
    if (exercise->correct) modelled.push_back(exercise);
  }
  EXPECT_GT(modelled.size(), 900);
  parallelFor(modelled.size(), [&](size_t index) {
    const Exercise& exercise = *modelled[index];
    const Records operands = drawnFor(exercise, 1);
    Records results = exercise.blankResults();
    exercise.correct(operands, results);
    const std::vector<uint32_t> right = results.words;
    exercise.correct(operands, results);
    EXPECT_TRUE(results.words == right) << exercise.name;
    for (uint32_t& word : results.words) word ^= 1;
    const std::vector<uint32_t> wrong = results.words;
    exercise.correct(operands, results);
    EXPECT_FALSE(results.words == wrong) << exercise.name;
  });
}

TEST(Exercises, ADefectThatNeedsOneLowByteOfAnOperandIsMet) {
  const auto all = exercisesByName();
  for (const char* const name : {"mul.hi.u32", "fma.rn.f32", "add.rn.f64", "fma.rn.f16x2",
                                 "cvt.rzi.s32.f32", "ex2.approx.f32", "shfl.sync.idx.b32"}) {
    const Records operands = drawnFor(*all.at(name), 1);
    EXPECT_FALSE(operands.words == drawnFor(*all.at(name), 2).words) << name;
    for (size_t field = 0; field < operands.fields(); ++field) {
      std::set<uint8_t> bytes;
      for (size_t set = 0; set < operands.sets(); ++set)
        bytes.insert(static_cast<uint8_t>(operands.get(set, field)));
      EXPECT_GE(bytes.size(), 250) << name << ' ' << field;
    }
  }
}

TEST(Exercises, ThoseOfTheRegistersFillTheFileAndSpillNothing) {
  constexpr unsigned kRegistersOfSm = 65536;
  constexpr unsigned kGranule = 8;
  setenv("GB10_CTS_CACHE_DIR", (buildFolder() / "cache").c_str(), 1);
  size_t checked = 0;
  for (const Group& group : allGroups()) {
    if (!group.name.starts_with("registers")) continue;
    Build verbose = group.build;
    verbose.options = {"--ptxas-options=-v"};
    for (const char* const target : {"sm_90a", "sm_121a"}) {
      SCOPED_TRACE(group.name + " for " + target);
      const Compilation& compiled = verbose.compile(Target::parse(target));
      EXPECT_THAT(compiled.log, testing::HasSubstr(" 0 bytes stack frame, 0 bytes spill stores"));
      const unsigned registers = readCubin(asBytes(compiled.image)).kernels.at(0).registers;
      EXPECT_GT(registers, group.exercises.at(0).operands.size());
      EXPECT_EQ((registers + kGranule - 1) / kGranule,
                kRegistersOfSm / group.exercises[0].threads / kGranule);
      ++checked;
    }
  }
  EXPECT_EQ(checked, 4);
}

}  // namespace
}  // namespace gb10::units
