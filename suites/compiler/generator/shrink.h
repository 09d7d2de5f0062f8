#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>

#include "suites/compiler/generator/program.h"

namespace gb10::compiler {

/// Gives the index of the first of some programs that still goes wrong, if one does.
using FindWrong = std::function<std::optional<size_t>(std::span<const Program>)>;

/// A program that still goes wrong, and from which no single step takes more, unless the search
/// gave up after `mostTries` programs.
Program shrink(Program program, const FindWrong& findWrong, size_t mostTries);

/// The program without the instructions that have these ids.
Program withoutInstructions(Program program, const std::set<int>& ids);

}  // namespace gb10::compiler
