// Small things that the warp and memory suites share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fixtures/probe/case.h"

namespace gb10 {

/// "redux" and "add.u32" give "k_redux_add_u32". The instruction may be empty.
std::string kernelOfForm(std::string_view instruction, std::string_view form);

/// The place of a case's value among its axis's values, which a kernel takes as an enumerator.
uint32_t choiceOf(const Params& params, std::string_view axis, const std::vector<Value>& values);

/// Names the thread of an output that has `each` elements a thread.
Locate byThread(unsigned block, unsigned each = 1);

/// Takes the answer of a check that gives the first thing that is wrong, or nothing.
void expectNoBreach(Case& test, const std::string& breach);

}  // namespace gb10
