// Finds the subcommand, and turns errors into exit statuses.

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <set>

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

/// What a reader of the help has come to do, and the commands for it, the most used first.
struct Job {
  std::string heading;
  std::vector<std::string> commands;
};

std::vector<Job> jobs() {
  return {{"Check this machine", {"run", "ctest-dir", "list", "merge"}},
          {"Read a report, or file a bug", {"render", "bundle"}},
          {"Watch machines over time", {"nightly", "diff", "fleet"}},
          {"Get software to build and run", {"doctor", "explain", "inspect", "targets", "patch"}},
          {"Test kernels of your own", {"capture", "new-probe", "load", "bench"}},
          {"Contribute to the suite", {"propose-golden", "digests"}}};
}

void declareCommands(CommandLine& line) {
  const auto declare = [&](const CommandEntry& entry, const std::string& heading) {
    Arguments arguments = line.addSubcommand(entry.name, entry.summary, heading);
    entry.command->declare(arguments);
  };
  std::set<std::string> listed;
  for (const Job& job : jobs()) {
    for (const std::string& name : job.commands) {
      const auto entry = std::ranges::find(commands(), name, &CommandEntry::name);
      if (entry != commands().end()) declare(*entry, job.heading);
      listed.insert(name);
    }
  }
  for (const CommandEntry& entry : commands()) {
    if (!listed.contains(entry.name)) declare(entry, entry.summary.empty() ? "" : "Other commands");
  }
}

Exit dispatch(int argc, char** argv) {
  CommandLine line("gb10-cts", "Hardware conformance suite for the NVIDIA GB10",
                   "Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 incomplete.");
  declareCommands(line);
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
