#include "suites/common/units/bundled_program.h"

#include <fmt/format.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/capture_layout.h"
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

}  // namespace

void describeProgram(Case& test, Launcher& launcher, const std::vector<const Drawn*>& shown) {
  const Capture bundle(test);
  bundle.attach("units_job.h", readFile(dataFolder() / "kernels/units/units_job.h"));
  std::string steps;
  for (size_t number = 0; const Drawn* const drawn : shown) {
    const auto attach = [&](std::string_view what, const std::vector<uint32_t>& words) {
      if (words.empty()) return std::string("nullptr");
      const std::string name = fmt::format("{}/{}-{}.bin", capture::kData, what, number);
      bundle.attach(name, asText(Case::bytesOf(words)));
      return cppString(name);
    };
    std::vector<uint32_t> expected;
    bundle.leaveOut([&] { expected = expectedResults(launcher, *drawn); });
    const Exercise& exercise = *drawn->exercise;
    steps += fmt::format(
        "  takeVote({{{}, {}, {},\n            /*which*/ {}, /*threads*/ {}, /*sets*/ {}, "
        "/*operand words*/ {}, /*result words*/ {},\n            {}, {}}});\n",
        cppString(exercise.name),
        cppString(capture::fileOfImage(launcher.kernelOf(exercise).image->info.sha256, true)),
        cppString(exercise.kernel), exercise.which, exercise.threads, exercise.sets,
        wordsOf(exercise.operands), wordsOf(exercise.results),
        attach("operands", drawn->operands.words), attach("expected", expected));
    ++number;
  }
  bundle.describeProgram("replay_units.h", steps);
}

}  // namespace gb10::units
