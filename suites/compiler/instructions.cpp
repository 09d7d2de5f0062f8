#include <algorithm>
#include <array>
#include <map>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/probe.h"
#include "suites/common/chosen_ptxas.h"
#include "suites/compiler/generator/values.h"
#include "suites/compiler/programs.h"
#include "support/memo.h"
#include "support/parallel.h"

namespace gb10 {
namespace compiler {
namespace {

constexpr size_t kRowsInModule = 32;

Matrix everyWay() {
  return Matrix().axis("route", {"ptxas"}).optionalAxis("path", {"lanes", "uniform"}) +
         Matrix().axis("route", {"nvrtc"}).optionalAxis("path", {"lanes"});
}

bool isUniform(const Params& way) { return way.is("path", "uniform"); }

bool canGo(const Row& row, const Params& way) {
  if (isUniform(way)) {
    // ptxas leaves to the lanes all doubles, arithmetic on halves, and global accesses.
    const char* const leftToLanes = row.topic == Topic::kFloatConversion ? "g" : "gebxyz";
    return row.signature.find_first_of(leftToLanes, 2) == std::string::npos && !row.miscompiled &&
           row.topic != Topic::kWarp && row.topic != Topic::kQualifiedMemory;
  }
  return !way.is("route", "nvrtc") || !row.cuda.empty();
}

const std::vector<const Row*>& rowsFor(const Params& way) {
  static Memo<std::vector<const Row*>> lists;
  return lists.get(way.text("route") + way.text("path"), [&] {
    std::vector<const Row*> rows;
    for (const Row& row : allRows()) {
      if (canGo(row, way)) rows.push_back(&row);
    }
    return rows;
  });
}

Matrix everyRow() {
  Matrix all(std::vector<Matrix::Point>{});
  const Matrix ways = everyWay();
  for (const Matrix::Point& way : ways.points()) {
    std::vector<Value> names;
    for (const Row* const row : rowsFor(way.params)) names.emplace_back(row->name);
    all = all +
          Matrix()
              .axis("row", names)
              .axis("route", {way.params.text("route")})
              .optionalAxis("path", {"lanes", "uniform"})
              .where([&](const Params& each) { return isUniform(each) == isUniform(way.params); });
  }
  return all;
}

Matrix everyModule() {
  return everyWay()
      .axis("module", range(0, static_cast<int64_t>(allRows().size() / kRowsInModule)))
      .where([](const Params& params) {
        return params.count("module") * kRowsInModule < rowsFor(params).size();
      });
}

std::span<const Row* const> rowsOfModule(const Params& way, size_t number) {
  const auto rest = std::span(rowsFor(way)).subspan(number * kRowsInModule);
  return rest.first(std::min(kRowsInModule, rest.size()));
}

std::string keyOf(const Params& way, size_t number) {
  return way.text("route") + way.text("path") + std::to_string(number);
}

Program programOf(const Row& row, const Params& way, uint64_t seed) {
  Random random(seed ^ stableHash(row.name + keyOf(way, 0)));
  Program program = programOfRow(row, random);
  program.isOnUniformPath = isUniform(way);
  return program;
}

struct RowsModule {
  /// Null if it did not compile, and then the log says why.
  ImageRef image;
  std::string log;
};

const RowsModule& moduleOf(const Params& way, size_t number, Target target,
                           const RunSettings& settings) {
  static Memo<RowsModule> modules;
  return modules.get(keyOf(way, number), [&] {
    std::vector<Program> programs;
    for (const Row* const row : rowsOfModule(way, number))
      programs.push_back(programOf(*row, way, 0));
    const Compilation made =
        Route(way.text("route"), target, chosenPtxas(settings)).remembering().compile(programs);
    if (!made.succeeded) return RowsModule{.log = made.log};
    return RowsModule{std::make_shared<Image>(makeImage(asBytes(made.image), {.source = "rows"}))};
  });
}

/// The CPU takes far longer than the GPU, so it solves a whole module's rows side by side.
const Solved& solvedRow(const Params& way, size_t place, uint64_t seed) {
  static std::string latest;
  static std::array<Solved, kRowsInModule> solved;
  const size_t number = place / kRowsInModule;
  if (const std::string key = keyOf(way, number) + ' ' + std::to_string(seed); key != latest) {
    const auto rows = rowsOfModule(way, number);
    parallelFor(rows.size(), [&](size_t index) {
      solved.at(index) = Solved(programOf(*rows[index], way, seed));
    });
    latest = key;
  }
  return solved.at(place % kRowsInModule);
}

bool isJustItsKnownFault(Program program, ByteView output) {
  Row faulty = *program.statements.at(0).row;
  if (!faulty.miscompiled) return false;
  faulty.meaning = faulty.miscompiled;
  program.statements[0].row = &faulty;
  return !Tester::compare(program, output);
}

void checkModule(Case& test) {
  routeOf(test, test.target());
  test.expect("build/compiles");
  test.enter(Stage::kCompile);
  const RowsModule& module =
      moduleOf(test.params(), test.params().count("module"), test.target(), test.settings());
  if (!module.image) test.refused(module.log);
  test.use(module.image);
}

size_t placeOf(const Params& params) {
  const std::vector<const Row*>& rows = rowsFor(params);
  return std::ranges::find(rows, params.text("row"), &Row::name) - rows.begin();
}

void checkRow(Case& test) {
  const Route route = routeOf(test, test.target());
  const size_t place = placeOf(test.params());
  const Solved& solved = solvedRow(test.params(), place, test.settings().seed);
  const Program& program = solved.program;
  requireInstructions(test, program);
  const RowsModule& module =
      moduleOf(test.params(), place / kRowsInModule, test.target(), test.settings());
  // Another row may have spoilt the module.
  const ImageRef image =
      module.image ? test.use(module.image) : compileInCase(test, route, program);
  const size_t index = module.image ? place % kRowsInModule : 0;
  const auto [output, wrong] = runInCase(test, solved, image, index);
  if (!wrong) return test.compared();
  Capture(test).attach(route.language() == Language::kCuda ? "source/row.cu" : "source/row.ptx",
                       route.source({&program, 1}));
  if (!findOverwritten(output)) return test.mismatch("the kernel stored nothing");
  if (isJustItsKnownFault(program, output))
    return test.mismatch("every result is just what the known fault gives",
                         {{"as_the_known_fault", true}});
  Find find{
      .program = program, .failure = {.difference = *wrong}, .family = test.params().text("row")};
  find.suspect = findSuspectInCase(test, route, find,
                                   [&] { return runInCase(test, solved, image, index).wrong; });
  const Miscompilation described = describe(find, route);
  test.record(described);
  test.mismatch(explain(described));
}

}  // namespace
}  // namespace compiler

GB10_PROBE(compiler, RowsAssembled,
           {.about = "Each instruction of the generated programs compiles alone.",
            .source = isaSection("instruction-set"),
            .matrix = compiler::everyModule(),
            .needsGpu = false,
            .warm =
                [](const Params& params, Target target, const RunSettings& ofRun) {
                  compiler::moduleOf(params, params.count("module"), target, ofRun);
                },
            .run = compiler::checkModule})

GB10_PROBE(compiler, LoneInstruction,
           {.about = "Each instruction of the generated programs gives, alone and on edge "
                     "operands, what the CPU model says, in the lanes and on the uniform path.",
            .source = isaSection("instruction-set"),
            .matrix = compiler::everyRow(),
            .whyNotOmittable = "The source is generated.",
            .warm =
                [](const Params& params, Target target, const RunSettings& ofRun) {
                  // The other rows' threads would only wait for it.
                  if (const size_t place = compiler::placeOf(params);
                      place % compiler::kRowsInModule == 0)
                    compiler::moduleOf(params, place / compiler::kRowsInModule, target, ofRun);
                },
            .run = compiler::checkRow})

}  // namespace gb10
