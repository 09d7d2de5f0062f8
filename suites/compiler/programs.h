// What the suite's probes share.
#pragma once

#include "fixtures/probe/case.h"
#include "suites/compiler/generator/gpu_tester.h"
#include "suites/compiler/generator/search.h"

namespace gb10::compiler {

/// The case's axis "route". Ends the case as unsupported where that cannot build the programs.
Route routeOf(Case& test, Target target);

/// Ends the case as unsupported if the target lacks one of the program's instructions.
void requireInstructions(Case& test, const Program& program);

/// With buffers for any generated program, and for this one.
GpuTester makeTester(Case& test, const Program& largest = {});

void offerFirstOutput(Case& test, const Program& program, std::span<uint8_t> records);

/// A program with all that the CPU works out for it.
struct Solved {
  Solved() = default;
  explicit Solved(Program given);

  Program program;
  Bytes inputs;
  Bytes expected;
};

struct Ran {
  Bytes output;
  std::optional<Difference> wrong;
};

/// Runs a program through the case itself, so that a bundle replays it, and compares its output.
/// `image` has it as its `index`th kernel.
Ran runInCase(Case& test, const Solved& solved, const ImageRef& image, size_t index = 0);
/// A bundle gets its source. A refusal ends the case.
ImageRef compileInCase(Case& test, const Route& route, const Program& program);
std::optional<Difference> compileAndRunInCase(Case& test, const Route& route,
                                              const Program& program);

/// Runs the controls for a program that the case has found wrong.
Suspect findSuspectInCase(Case& test, const Route& route, const Find& find,
                          const std::function<std::optional<Difference>()>& runAgain);

Miscompilation describe(const Find& find, const Route& route);
/// One sentence, for a case's reason.
std::string explain(const Miscompilation& find);

}  // namespace gb10::compiler
