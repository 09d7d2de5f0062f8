// Looks for wrong code from the compilers. It draws random programs from the table of instructions,
// and compares the GPU's answer with an interpreter's. A program that differs is shrunk, run again
// without optimisation to find the suspect, and held against the known faults.
#pragma once

#include <functional>

#include "reports/result.h"
#include "suites/compiler/generator/known_faults.h"
#include "suites/compiler/generator/tester.h"

namespace gb10::compiler {

/// Programs that go wrong in one way.
struct Find {
  /// The shortest, after shrinking.
  Program program;
  Failure failure;
  /// Empty unless they are a known fault's.
  std::string erratum;
  /// The erratum's id, or else the names of the program's statements.
  std::string family;
  Suspect suspect = Suspect::kCompiler;
  uint64_t count = 1;
};

struct SearchResult {
  uint64_t programs = 0;
  /// Unknown families first.
  std::vector<Find> finds;
};

struct SearchPlan {
  /// Program `index` has the seed `firstSeed + index`.
  uint64_t firstSeed = 0;
  uint64_t count = 0;
  /// It stops after so many finds of no known family: a broken compiler gives thousands.
  size_t mostUnknownFinds = 8;
  std::function<void()> onProgress;
};

/// Tests generated programs on all cores, and shrinks those that go wrong. A program that meets a
/// known fault is tested again without the statement to blame, so that it can hide no other.
SearchResult search(Tester& tester, const Route& route, const SearchPlan& plan,
                    const std::vector<KnownFault>& known);
/// Compiles what that search will, for a route that remembers.
void compileModules(const Route& route, const SearchPlan& plan,
                    const std::vector<KnownFault>& known);

/// By running a wrong program without constants or optimisation, and then through another compiler.
Suspect findSuspect(Tester& tester, const Route& route, const Program& program);

/// The names of the statements, each once, without the moves.
std::string familyOf(const Program& program);

}  // namespace gb10::compiler
