// Finds the subcommand, and turns errors into exit statuses.

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>

#include <fmt/core.h>

#include "support/error.h"
#include "support/terminal.h"
#include "tools/cli/command.h"

namespace gb10 {

std::vector<CommandEntry>& commands() {
  static std::vector<CommandEntry> entries;
  return entries;
}

namespace {

Exit dispatch(int argc, char** argv) {
  CommandLine line("gb10-cts", "Hardware conformance suite for the NVIDIA GB10",
                   "Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 incomplete.");
  std::ranges::sort(commands(), {}, &CommandEntry::name);
  for (const CommandEntry& entry : commands()) {
    Arguments arguments = line.addSubcommand(entry.name, entry.summary);
    entry.command->declare(arguments);
  }
  if (!line.parse({argv + 1, argv + argc})) return Exit::kPass;
  for (const CommandEntry& entry : commands()) {
    if (line.chose(entry.name)) return entry.command->run();
  }
  printTo(stderr, "{}", line.help());
  return Exit::kBadInput;
}

Exit report(const std::exception& error, Exit status) {
  printTo(stderr, "gb10-cts: {}\n", error.what());
  return status;
}

Exit runCommand(int argc, char** argv) {
  // Past a file size limit, a write should fail with an error that can be reported.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const Exit status = dispatch(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw EnvironmentError(fmt::format("cannot write the output: {}", std::strerror(errno)));
    }
    return status;
  } catch (const InputError& error) {
    return report(error, Exit::kBadInput);
  } catch (const std::exception& error) {
    return report(error, Exit::kIncomplete);
  }
}

}  // namespace
}  // namespace gb10

int main(int argc, char** argv) { return static_cast<int>(gb10::runCommand(argc, argv)); }
