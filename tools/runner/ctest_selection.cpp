#include "tools/runner/ctest_selection.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <unistd.h>

#include "reports/redact.h"
#include "support/files.h"
#include "support/text.h"

namespace gb10 {

std::string ctestSelection() {
  constexpr std::array<std::string_view, 13> kWithValue = {"-R",
                                                           "--tests-regex",
                                                           "-E",
                                                           "--exclude-regex",
                                                           "-L",
                                                           "--label-regex",
                                                           "-LE",
                                                           "--label-exclude",
                                                           "-I",
                                                           "--tests-information",
                                                           "--tests-from-file",
                                                           "--exclude-from-file",
                                                           "--preset"};
  const std::vector<std::string> words =
      split(readFile(fmt::format("/proc/{}/cmdline", getppid())), '\0');
  std::vector<std::string> chosen;
  for (size_t index = 1; index < words.size(); ++index) {
    const std::string& word = words[index];
    const auto starts = [&](std::string_view option) { return word.starts_with(option); };
    if (word == "--rerun-failed" || std::ranges::any_of(kWithValue, starts)) chosen.push_back(word);
    if (std::ranges::count(kWithValue, word) > 0 && index + 1 < words.size()) {
      chosen.push_back(words[++index]);
    }
  }
  return redacted(join(chosen, " "));
}

}  // namespace gb10
