#pragma once

#include <optional>

#include "suites/compiler/generator/trigger.h"

namespace gb10::compiler {

/// A family of miscompilations of golden/errata.json.
struct KnownFault {
  std::string id;
  /// The route on which `example` is wrong: "ptxas" or "nvrtc".
  std::string route;
  Program example;
  /// Any one will do. As nothing more can be taken from a shrunk program, each of its statements
  /// has a part in the fault. If the example has a cap on registers, the program must have one too.
  std::vector<Trigger> triggers;
  /// It is so common that statements like the first of its first trigger are left out of generated
  /// programs.
  bool isSteppedAround = false;

  /// The id of the statement to blame, if a shrunk program that is wrong in `thread` is of the
  /// family.
  std::optional<int> blame(const Program& shrunk, unsigned thread) const;
};

Program steppingAround(const std::vector<KnownFault>& faults, Program program);

/// Throws InputError with the key and the cause.
const std::vector<KnownFault>& knownFaults();

}  // namespace gb10::compiler
