#include <algorithm>
#include <array>

#include "fixtures/probe/probe.h"
#include "suites/common/chosen_ptxas.h"
#include "suites/compiler/programs.h"

namespace gb10 {
namespace compiler {
namespace {

Matrix everyFault() {
  Matrix all(std::vector<Matrix::Point>{});
  for (const KnownFault& fault : knownFaults()) {
    all = all + Matrix().axis("fault", {fault.id}).axis("route", {fault.route});
  }
  return all;
}

const KnownFault& faultOf(const Params& params) {
  return *std::ranges::find(knownFaults(), params.text("fault"), &KnownFault::id);
}

void compileAhead(const Params& params, Target target, const RunSettings& settings) {
  const Route route = Route(params.text("route"), target, chosenPtxas(settings)).remembering();
  route.compile(std::array{faultOf(params).example});
  if (!settings.offline) route.control().compile(std::array{plainest(faultOf(params).example)});
}

void assembleExample(Case& test) {
  test.expect("build/compiles");
  compileInCase(test, routeOf(test, test.target()).remembering(), faultOf(test.params()).example);
}

void checkExample(Case& test) {
  const Route route = routeOf(test, test.target()).remembering();
  const KnownFault& fault = faultOf(test.params());
  requireInstructions(test, fault.example);
  Find find{.program = fault.example, .family = fault.id};
  const std::optional<Difference> wrong = compileAndRunInCase(test, route, find.program);
  if (!wrong) return test.compared();
  find.failure.difference = *wrong;
  find.suspect = findSuspectInCase(test, route, find,
                                   [&] { return compileAndRunInCase(test, route, find.program); });
  const bool isThatFault = find.suspect == Suspect::kCompiler;
  if (isThatFault) find.erratum = fault.id;
  const Miscompilation described = describe(find, route);
  test.record(described, /*isErratumsExample=*/true);
  test.mismatch(explain(described),
                isThatFault ? Fields{{"suspect", std::string(nameOf(find.suspect))}} : Fields());
}

}  // namespace
}  // namespace compiler

GB10_PROBE(compiler, ExampleAssembled,
           {.about = "The shortest program of a known miscompilation compiles.",
            .source = isaSection("instruction-set"),
            .matrix = compiler::everyFault(),
            .needsGpu = false,
            .warm = compiler::compileAhead,
            .run = compiler::assembleExample})

GB10_PROBE(compiler, ErratumExample,
           {.about = "The shortest program of a known miscompilation is right, or wrong only when "
                     "it is optimised.",
            .source = isaSection("instruction-set"),
            .matrix = compiler::everyFault(),
            .whyNotOmittable = "The source is generated.",
            .warm = compiler::compileAhead,
            .run = compiler::checkExample})

}  // namespace gb10
