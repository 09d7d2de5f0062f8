#include "suites/compiler/generator/tester.h"

namespace gb10::compiler {

std::vector<Bytes> Tester::run(std::span<const Program> /*programs*/,
                               const std::string& /*image*/) {
  return {};
}

std::optional<Failure> Tester::compare(const Program& program, ByteView output) {
  Bytes expected = expectedOutput(program);
  adoptNans(program, output, expected);
  const std::optional<Difference> difference = findDifference(program, output, expected);
  return difference ? std::optional(Failure{.difference = *difference}) : std::nullopt;
}

Failures Tester::test(std::span<const Program> programs, const Route& route) {
  Failures failures(programs.size());
  Compilation compiled = route.compile(programs);
  try {
    if (compiled.succeeded) {
      const std::vector<Bytes> outputs = run(programs, compiled.image);
      for (size_t index = 0; index < outputs.size(); ++index)
        failures[index] = compare(programs[index], outputs[index]);
      return failures;
    }
  } catch (const RefusedImage& error) {
    compiled.log = error.what();
  }
  // One bad program spoils its module. The first is enough, since each may take until a deadline.
  for (size_t index = 0; programs.size() > 1 && index < programs.size(); ++index) {
    failures[index] = test(programs.subspan(index, 1), route).front();
    if (failures[index] && !failures[index]->log.empty()) return failures;
  }
  failures.front() = {.log = compiled.log,
                      .outcome = compiled.timedOut ? Outcome::kTimeout : Outcome::kRefused,
                      .stage = Stage::kCompile};
  return failures;
}

}  // namespace gb10::compiler
