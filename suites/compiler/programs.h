// What the suite's probes share.
#pragma once

#include "fixtures/probe/case.h"
#include "suites/compiler/generator/gpu_tester.h"
#include "suites/compiler/generator/search.h"

namespace gb10::compiler {

/// The case's axis "route". Ends the case as unsupported where that cannot build the programs.
Route routeOf(Case& test, Target target);

/// With buffers for any generated program, and for this one.
GpuTester makeTester(Case& test, const Program& largest = {});

void offerFirstOutput(Case& test, const Program& program, std::span<uint8_t> records);

/// Runs a program through the case itself, so that a bundle replays it, and compares its output.
/// `image` has it as its `index`th kernel.
std::optional<Difference> runInCase(Case& test, const Program& program, const ImageRef& image,
                                    size_t index = 0);
/// The same from its source, which a bundle gets too.
std::optional<Difference> compileAndRunInCase(Case& test, const Route& route,
                                              const Program& program);

Miscompilation describe(const Find& find, const Route& route);
/// One sentence, for a case's reason.
std::string explain(const Miscompilation& find);

}  // namespace gb10::compiler
