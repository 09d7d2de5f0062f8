#pragma once

#include <span>
#include <stdexcept>

#include "reports/result.h"
#include "suites/compiler/generator/interpreter.h"
#include "suites/compiler/generator/route.h"

namespace gb10::compiler {

/// How a program went wrong.
struct Failure {
  /// The compiler's last words, if it gave no code.
  std::string log;
  /// Otherwise, where the output is wrong.
  Difference difference;
  Outcome outcome = Outcome::kWrongOutput;
  Stage stage = Stage::kCompare;
};

/// For each of some programs, nothing if it was right.
using Failures = std::vector<std::optional<Failure>>;

/// Compiles programs, and runs them if it can. It is safe on several threads.
class Tester {
 public:
  virtual ~Tester() = default;

  virtual Failures test(std::span<const Program> programs, const Route& route);
  static std::optional<Failure> compare(const Program& program, ByteView output);

 protected:
  /// Each program's output records, or nothing if programs are only compiled here. Throws
  /// RefusedImage if the driver cannot compile or load the image.
  virtual std::vector<Bytes> run(std::span<const Program> programs, const std::string& image);
};

struct RefusedImage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace gb10::compiler
