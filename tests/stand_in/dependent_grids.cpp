#include <algorithm>

#include "tests/stand_in/stand_in.h"

namespace gb10::stand_in {

void runDependentGrid(const std::string& name, const CUlaunchConfig& config, void** parameters) {
  if (scripted("overlap").empty()) return;
  const auto words = [&](int index) { return *static_cast<uint32_t**>(parameters[index]); };
  const size_t count = size_t{config.gridDimX} * config.blockDimX;
  if (name == "k_prerequisite") {
    static int pairs = 0;
    const bool signals = *static_cast<uint32_t*>(parameters[1]) != 0;
    *words(3) = ++pairs >= scriptedNumber("overlap", 0) && signals ? 1 : 0;
    std::copy_n(words(0), count, words(4));
  } else if (name == "k_dependent") {
    std::reverse_copy(words(1), words(1) + count, words(2));
  }
}

}  // namespace gb10::stand_in
