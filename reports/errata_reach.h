// What a compiler's erratum means for somebody who writes kernels: whether ordinary code meets it,
// and the way round. It is looked up when a report is shown, so an old report gains from what has
// been learnt since.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

namespace gb10 {

/// Code without inline PTX that was seen to be compiled wrongly.
struct Encounter {
  /// In CUDA C++ a function f. In Triton an expression of the tensors x, y and z.
  std::string code;
  /// A sentence with the right and the wrong answer.
  std::string goesWrong;
  std::string tools;
  std::vector<std::string> targets;
  /// The GPUs that gave the wrong answer. Empty if the machine code was only read.
  std::string ran;
  /// A regular expression that finds the mistake in the instructions, with "; " after each.
  std::string machineCode;
};

struct WayRound {
  std::string advice;
  std::string evidence;
};

/// What is absent is not known. That never means that the fault cannot be met, or not be avoided.
struct Reach {
  std::string effect;
  std::optional<Encounter> cuda;
  std::optional<Encounter> triton;
  std::vector<WayRound> waysRound;
};

/// By the erratum's id, for those that say. Throws InputError with the key and the cause.
std::map<std::string, Reach> readReaches(const Path& errata);

/// From golden/errata.json. All is unknown of an erratum that it lacks.
const Reach& reachOf(const std::string& erratum);

}  // namespace gb10
