#include "suites/common/forms.h"

#include <algorithm>

#include <fmt/core.h>

namespace gb10 {

std::string kernelOfForm(std::string_view instruction, std::string_view form) {
  std::string name = fmt::format("k_{}{}{}", instruction, instruction.empty() ? "" : "_", form);
  std::ranges::replace(name, '.', '_');
  return name;
}

uint32_t choiceOf(const Params& params, std::string_view axis, const std::vector<Value>& values) {
  return std::ranges::find(values, params.at(axis)) - values.begin();
}

Locate byThread(unsigned block, unsigned each) {
  return [=](size_t index) {
    std::string place =
        fmt::format("block {}, thread {}", index / each / block, index / each % block);
    if (each > 1) place += fmt::format(", element {}", index % each);
    return place;
  };
}

void expectNoBreach(Case& test, const std::string& breach) {
  if (breach.empty()) {
    test.compared();
  } else {
    test.mismatch(breach);
  }
}

}  // namespace gb10
