// Parses the command line and turns errors into exit statuses. The one user of CLI11.

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstring>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "support/error.h"
#include "support/text.h"
#include "tools/cli/command.h"

namespace gb10 {

void Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
}

void Arguments::text(const std::string& name, std::string& value, const std::string& kind,
                     const std::string& help) {
  // An unset shell variable must not quietly stand for the default.
  const auto store = [name, &value](const std::string& given) {
    if (given.empty()) throw InputError(fmt::format("{}: the value is empty", name));
    value = given;
  };
  app_.add_option_function<std::string>(name, store, help)->type_name(kind)->default_str(value);
}

void Arguments::requiredText(const std::string& name, std::string& value, const std::string& kind,
                             const std::string& help) {
  text(name, value, kind, help);
  app_.get_options().back()->required();
}

void Arguments::texts(const std::string& name, std::vector<std::string>& values,
                      const std::string& kind, const std::string& help) {
  app_.add_option(name, values, help)->type_name(kind)->allow_extra_args(!name.starts_with('-'));
}

void Arguments::number(const std::string& name, uint64_t& value, uint64_t min, uint64_t max,
                       const std::string& help) {
  const auto store = [=, &value](const std::string& given) {
    value = parseNumber(name, given, min, max);
  };
  app_.add_option_function<std::string>(name, store, help)
      ->type_name("N")
      ->default_str(std::to_string(value));
}

void Arguments::seconds(const std::string& name, double& value, const std::string& help) {
  const auto store = [name, &value](const std::string& given) {
    constexpr double kMost = 1e6;
    const char* const end = given.data() + given.size();
    const auto [stop, error] = std::from_chars(given.data(), end, value);
    if (error != std::errc() || stop != end || !(value > 0 && value <= kMost)) {
      throw InputError(fmt::format("{}: '{}' is not a number of seconds above 0 and up to {}", name,
                                   given, kMost));
    }
  };
  app_.add_option_function<std::string>(name, store, help)
      ->type_name("SECONDS")
      ->default_str(fmt::format("{}", value));
}

std::vector<CommandEntry>& commands() {
  static std::vector<CommandEntry> entries;
  return entries;
}

namespace {

Exit dispatch(int argc, char** argv) {
  CLI::App app("Hardware conformance suite for the NVIDIA GB10", "gb10-cts");
  app.set_version_flag("--version", "gb10-cts " GB10_CTS_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 incomplete.");
  std::ranges::sort(commands(), {}, &CommandEntry::name);
  for (const CommandEntry& entry : commands()) {
    CLI::App* const subcommand = app.add_subcommand(entry.name, entry.summary);
    if (entry.summary.empty()) subcommand->group("");
    Arguments arguments(*subcommand);
    entry.command->declare(arguments);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::kPass;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}. See --help.", error.what()));
  }
  for (const CommandEntry& entry : commands()) {
    if (app.got_subcommand(entry.name)) return entry.command->run();
  }
  fmt::print(stderr, "{}", app.help());
  return Exit::kBadInput;
}

Exit report(const std::exception& error, Exit status) {
  std::fprintf(stderr, "gb10-cts: %s\n", error.what());
  return status;
}

Exit runCommand(int argc, char** argv) {
  // Past a file size limit, a write should fail with an error that can be reported.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const Exit status = dispatch(argc, argv);
    if (std::fflush(stdout) != 0) {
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
