#include "suites/common/units/bundled_program.h"

#include <fmt/format.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/capture_layout.h"
#include "fixtures/probe/script.h"
#include "reports/render/escape.h"
#include "suites/common/units/example.h"
#include "suites/common/units/vote.h"
#include "support/files.h"

namespace gb10::units {
namespace {

/// What a sound warp gives, as the model corrects it. Empty if there is no model or no such warp.
std::vector<uint32_t> expectedResults(Launcher& launcher, const Drawn& drawn) {
  Vote vote(launcher.sms());
  for (unsigned turn = 0; drawn.exercise->correct && turn < launcher.sms(); ++turn) {
    const Reply reply = launcher.run({&drawn, 1}, turn).front();
    vote.add(reply.answers);
    if (vote.outvotedLanes(reply.answers.front()) == 0)
      return correctedResults(drawn, reply.results).words;
  }
  return {};
}

void writeVote(Script& script, Launcher& launcher, const Drawn& drawn,
               const std::vector<uint32_t>& expected) {
  const auto fileOf = [&](const std::vector<uint32_t>& words, const char* role) {
    return words.empty() ? "nullptr" : script.file(Case::bytesOf(words), role);
  };
  const Exercise& exercise = *drawn.exercise;
  script.add(fmt::format(
      "takeVote({{{}, {}, {},\n            /*which*/ {}, /*threads*/ {}, /*sets*/ {}, "
      "/*operand words*/ {}, /*result words*/ {},\n            {}, {}}});",
      cppString(exercise.name),
      cppString(capture::fileOfImage(launcher.kernelOf(exercise).image->info.sha256, true)),
      cppString(exercise.kernel), exercise.which, exercise.threads, exercise.sets,
      wordsOf(exercise.operands), wordsOf(exercise.results),
      fileOf(drawn.operands.words, "operands"), fileOf(expected, "expected")));
}

}  // namespace

void describeProgram(Case& test, Launcher& launcher, const std::vector<const Drawn*>& shown) {
  const Capture bundle(test);
  bundle.attach("units_job.h", readFile(dataFolder() / "kernels/units/units_job.h"));
  std::vector<std::vector<uint32_t>> expected;
  bundle.leaveOut([&] {
    for (const Drawn* const drawn : shown) {
      launcher.kernelOf(*drawn->exercise);
      expected.push_back(expectedResults(launcher, *drawn));
    }
  });
  bundle.describeProgram("replay_units.h", [&](Script& script) {
    for (size_t index = 0; index < shown.size(); ++index)
      writeVote(script, launcher, *shown[index], expected[index]);
  });
}

}  // namespace gb10::units
