#include "tools/ctest/ctest_process.h"

#include <algorithm>
#include <array>
#include <csignal>

#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "support/files.h"
#include "support/redaction.h"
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
  const std::string selection = join(chosen, " ");
  // In a build folder, this is how to run the whole suite without its self-tests.
  return selection == "-LE self" ? "" : redacted(selection);
}

std::string ctestIdentity() {
  // The fields after the program's name start with the third, and the 22nd is when it began.
  const std::string status = readFile(fmt::format("/proc/{}/stat", getppid()));
  return fmt::format("{} {}", getppid(),
                     split(status.substr(status.rfind(')') + 1), ' ').at(22 - 3));
}

void interruptWhenCtestEnds() { prctl(PR_SET_PDEATHSIG, SIGTERM); }

}  // namespace gb10
