#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace gb10 {

enum class Exit { kPass = 0, kFail = 1, kBadInput = 2, kIncomplete = 3, kSkippedEntry = 77 };

/// Declares a subcommand's arguments. It hides CLI11, which is slow to compile. A name with no
/// dash is positional. A variable's value before parsing is its default.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  void flag(const std::string& name, bool& value, const std::string& help);
  /// `kind` stands for the value in the help: FILE, NAME, GLOB.
  void text(const std::string& name, std::string& value, const std::string& kind,
            const std::string& help);
  void requiredText(const std::string& name, std::string& value, const std::string& kind,
                    const std::string& help);
  /// An option that may be repeated, or any number of positional arguments.
  void texts(const std::string& name, std::vector<std::string>& values, const std::string& kind,
             const std::string& help);
  void number(const std::string& name, uint64_t& value, uint64_t min, uint64_t max,
              const std::string& help);
  void seconds(const std::string& name, double& value, const std::string& help);

 private:
  CLI::App& app_;
};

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
template <class Type>
bool addCommand(const char* name, const char* summary) {
  commands().push_back({name, summary, std::make_unique<Type>()});
  return true;
}

}  // namespace gb10
