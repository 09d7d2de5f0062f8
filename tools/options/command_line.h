// Hides CLI11, which is slow to compile.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace gb10 {

/// Declares the arguments of a program or subcommand. A name with no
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
  /// An option that takes one path or more, and may be repeated.
  void paths(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void number(const std::string& name, uint64_t& value, uint64_t min, uint64_t max,
              const std::string& help);
  void seconds(const std::string& name, double& value, const std::string& help);
  /// Ends the help, in place of the program's footer.
  void footer(const std::string& text);

 private:
  CLI::App& app_;
};

class CommandLine {
 public:
  CommandLine(const std::string& program, const std::string& about, const std::string& footer);
  ~CommandLine();

  Arguments arguments();
  /// The help lists it under `heading`, in the order of these calls. With no heading, the help
  /// leaves it out.
  Arguments addSubcommand(const std::string& name, const std::string& summary,
                          const std::string& heading);

  /// Takes the words after the program's name. False if they asked for the help or the version,
  /// which has been printed. Throws InputError.
  bool parse(std::vector<std::string> words);
  bool chose(const std::string& subcommand) const;
  std::string help() const;

 private:
  std::unique_ptr<CLI::App> app_;
};

}  // namespace gb10
