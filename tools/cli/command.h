#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/options/command_line.h"

namespace gb10 {

enum class Exit { kPass = 0, kFail = 1, kBadInput = 2, kIncomplete = 3, kSkippedEntry = 77 };

/// A subcommand of gb10-cts. run() may throw InputError or EnvironmentError.
class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  virtual Exit run() = 0;
};

struct CommandEntry {
  std::string name;
  /// Empty for a command that only other programs call, which the help leaves out.
  std::string summary;
  std::unique_ptr<Command> command;
};

std::vector<CommandEntry>& commands();

/// Each subcommand's file ends with `const bool kAdded = addCommand<Type>("name", "summary");`.
/// One that has a summary is also named under one of the help's jobs, in main.cpp.
template <class Type>
bool addCommand(const char* name, const char* summary) {
  commands().push_back({name, summary, std::make_unique<Type>()});
  return true;
}

}  // namespace gb10
