#include "suites/compiler/programs.h"

#include <fmt/core.h>

#include "fixtures/probe/capture.h"
#include "suites/common/chosen_ptxas.h"
#include "suites/compiler/generator/launches.h"
#include "suites/compiler/generator/listing.h"
#include "suites/compiler/generator/source_text.h"
#include "support/redaction.h"
#include "support/text.h"

namespace gb10::compiler {

Route routeOf(Case& test, Target target) {
  if (!target.has(kHopperBasics)) test.unsupported("The programs use instructions of sm_90.");
  const Ptxas& ptxas = chosenPtxas(test.settings());
  Route route(test.params().text("route"), target, ptxas);
  if (route.name() == "ptxas") {
    const Assembly empty = ptxas.assemble(ptxModule({}, target), target);
    if (empty.status == Assembly::Status::kUnknown)
      test.unsupported(fmt::format("ptxas {} is too old: {}", ptxas.release(), empty.message));
  }
  return route;
}

void requireInstructions(Case& test, const Program& program) {
  forEachStatement(program.statements, [&](const Statement& statement) {
    if (statement.row != nullptr && !isProvided(*statement.row, test.target()))
      test.unsupported(fmt::format("{} lacks {}.", test.target().name(), statement.row->needs));
  });
}

GpuTester makeTester(Case& test, const Program& largest) {
  const Layout layout(largest);
  const size_t bytes = std::max(GpuTester::kBufferBytes,
                                largest.threads * std::max(layout.inputBytes, layout.outputBytes));
  GuardedBuffer& inputs = *test.output<uint8_t>(bytes).memory;
  return {inputs, *test.output<uint8_t>(bytes).memory};
}

void offerFirstOutput(Case& test, const Program& program, std::span<uint8_t> records) {
  // Its top byte, since a NaN's low bits may be anything.
  const size_t top = program.outputs.empty()
                         ? 0
                         : Layout(program).outputOffset(0) +
                               bitsOf(program.registers[program.outputs[0]].kind) / 8 - 1;
  test.offerToSabotage(records.subspan(top, 1));
}

Solved::Solved(Program given)
    : program(std::move(given)), inputs(inputsOf(program)), expected(expectedOutput(program)) {}

Ran runInCase(Case& test, const Solved& solved, const ImageRef& image, size_t index) {
  const auto& [program, inputs, answer] = solved;
  const Kernel kernel = test.kernel(image, kernelName(index));
  const Buffer out = test.output<uint8_t>(answer.size());
  for (const Launch& launch :
       launchesOf(program, inputs, test.input(inputs).address(), out.address()))
    test.enqueue(kernel, launch.shape, launch.arguments);
  test.synchronize();
  Bytes actual = test.peek(out);
  offerFirstOutput(test, program, actual);
  Bytes expected = answer;
  adoptNans(program, actual, expected);
  Capture(test).compare("output records", actual, expected, sizeof(uint32_t));
  const std::optional<Difference> wrong = findDifference(program, actual, expected);
  return {std::move(actual), wrong};
}

ImageRef compileInCase(Case& test, const Route& route, const Program& program) {
  const std::string file = route.language() == Language::kCuda ? "program.cu" : "program.ptx";
  Capture(test).attach("source/" + file, route.source({&program, 1}));
  Capture(test).attach(
      "source/compile.sh",
      fmt::format("#!/bin/sh\n# The suite took the route {}, with NVRTC {} and ptxas {}.\n{}\n",
                  route.name(), nvrtcRelease(), chosenPtxas(test.settings()).release(),
                  route.command(file)));
  test.enter(Stage::kCompile);
  const Compilation compiled = route.compile({&program, 1});
  if (!compiled.succeeded) test.refused(compiled.log);
  return test.adopt(asBytes(compiled.image), file, route.target().ptxName());
}

std::optional<Difference> compileAndRunInCase(Case& test, const Route& route,
                                              const Program& program) {
  return runInCase(test, Solved(program), compileInCase(test, route, program)).wrong;
}

Suspect findSuspectInCase(Case& test, const Route& route, const Find& find,
                          const std::function<std::optional<Difference>()>& runAgain) {
  GpuTester tester = makeTester(test, find.program);
  Suspect suspect = Suspect::kNotRepeatable;
  Capture(test).leaveOut([&] {
    // The wrong value differs between releases of a compiler, but never between two runs.
    if (runAgain() == find.failure.difference) suspect = findSuspect(tester, route, find.program);
  });
  return suspect;
}

Miscompilation describe(const Find& find, const Route& route) {
  const Difference& wrong = find.failure.difference;
  const std::string place = wrong.output
                                ? registerName(find.program, find.program.outputs[*wrong.output])
                                : fmt::format("the record's word at {}", wrong.offset);
  const bool hasOutput = find.failure.log.empty();
  return {.family = find.family,
          .erratum = find.erratum,
          .route = route.name(),
          .suspect = find.suspect,
          .count = find.count,
          .program = route.source({&find.program, 1}),
          .listing = join(listingOf(find.program, wrong.thread), "\n"),
          .expected = hasOutput ? fmt::format("{} = {:#x}", place, wrong.expected) : "an output",
          .got = hasOutput ? fmt::format("{:#x}", wrong.actual) : redacted(find.failure.log),
          .outcome = find.failure.outcome,
          .stage = find.failure.stage};
}

std::string explain(const Miscompilation& find) {
  const std::string program =
      fmt::format("through {}, [{}]", find.route, replaced(find.listing, "\n", "; "));
  if (find.outcome != Outcome::kWrongOutput)
    return fmt::format("{} gave no output: {}", program, find.got);
  const char* const evidence =
      find.suspect == Suspect::kCompiler
          ? "It is right without optimisation, or through another compiler"
      : find.suspect == Suspect::kChipOrModel
          ? "It is wrong without optimisation too"
          : "It gave another answer when it ran again, which points to the chip";
  return fmt::format("{} should give {}, and gave {}. {} {}", program, find.expected, find.got,
                     accusationOf(find.suspect), evidence);
}

}  // namespace gb10::compiler
