#include <algorithm>
#include <map>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/probe.h"
#include "suites/common/chosen_ptxas.h"
#include "suites/compiler/generator/values.h"
#include "suites/compiler/programs.h"
#include "support/memo.h"

namespace gb10 {
namespace compiler {
namespace {

constexpr size_t kRowsInModule = 32;

std::vector<const Row*> rowsFor(const std::string& route) {
  std::vector<const Row*> rows;
  for (const Row& row : allRows()) {
    if (route != "nvrtc" || !row.cuda.empty()) rows.push_back(&row);
  }
  return rows;
}

Matrix everyRow() {
  Matrix all(std::vector<Matrix::Point>{});
  for (const char* const route : {"ptxas", "nvrtc"}) {
    std::vector<Value> names;
    for (const Row* const row : rowsFor(route)) names.emplace_back(row->name);
    all = all + Matrix().axis("row", names).axis("route", {route});
  }
  return all;
}

size_t placeOf(const Params& params) {
  const std::vector<const Row*> rows = rowsFor(params.text("route"));
  return std::ranges::find(rows, params.text("row"), &Row::name) - rows.begin();
}

/// The module that holds a case's row, and the row's place in it.
std::pair<const Compilation&, size_t> moduleOf(const Params& params, Target target,
                                               const RunSettings& settings) {
  static Memo<Compilation> modules;
  const Route route(params.text("route"), target, chosenPtxas(settings));
  const std::vector<const Row*> rows = rowsFor(route.name());
  const size_t index = placeOf(params);
  const size_t first = index / kRowsInModule * kRowsInModule;
  const auto compile = [&] {
    std::vector<Program> programs;
    Random unused(0);
    for (size_t each = first; each < std::min(first + kRowsInModule, rows.size()); ++each)
      programs.push_back(programOfRow(*rows[each], unused));
    return route.compile(programs);
  };
  return {modules.get(route.name() + std::to_string(first), compile), index - first};
}

ImageRef imageOf(Case& test, const Compilation& module) {
  static std::map<const Compilation*, ImageRef> images;
  ImageRef& image = images[&module];
  if (!image) image = test.adopt(asBytes(module.image), "rows");
  return image;
}

void checkRow(Case& test) {
  const Route route = routeOf(test, test.target());
  const Row& row = rowNamed(test.params().text("row"));
  const Program program = programOfRow(row, test.random());
  const auto [module, index] = moduleOf(test.params(), test.target(), test.settings());
  // Another row may have spoilt the module.
  const std::optional<Difference> wrong =
      module.succeeded ? runInCase(test, program, imageOf(test, module), index)
                       : compileAndRunInCase(test, route, program);
  if (!wrong) return test.compared();
  Capture(test).attach(route.language() == Language::kCuda ? "source/row.cu" : "source/row.ptx",
                       route.source({&program, 1}));
  Find find{.program = program, .failure = {.difference = *wrong}, .family = row.name};
  GpuTester tester = makeTester(test, program);
  Capture(test).leaveOut([&] { find.suspect = findSuspect(tester, route, program); });
  const Miscompilation described = describe(find, route);
  test.record(described);
  test.mismatch(explain(described));
}

}  // namespace
}  // namespace compiler

GB10_PROBE(compiler, LoneInstruction,
           {.about = "Each instruction of the generated programs gives, alone and on edge "
                     "operands, what the CPU model says.",
            .source = isaSection("instruction-set"),
            .matrix = compiler::everyRow(),
            .whyNotOmittable = "The source is generated.",
            .warm =
                [](const Params& params, Target target, const RunSettings& ofRun) {
                  // The other rows' threads would only wait for it.
                  if (compiler::placeOf(params) % compiler::kRowsInModule == 0)
                    compiler::moduleOf(params, target, ofRun);
                },
            .run = compiler::checkRow})

}  // namespace gb10
