#include "tools/options/command_line.h"

#include <algorithm>
#include <charconv>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "reports/report.h"
#include "support/error.h"
#include "support/text.h"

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

void Arguments::paths(const std::string& name, std::vector<std::string>& values,
                      const std::string& help) {
  const auto store = [name, &values](const std::vector<std::string>& given) {
    if (std::ranges::count(given, "") > 0)
      throw InputError(fmt::format("{}: the value is empty", name));
    values = given;
  };
  app_.add_option_function<std::vector<std::string>>(name, store, help)->type_name("PATH");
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

void Arguments::footer(const std::string& text) { app_.footer(text); }

CommandLine::CommandLine(const std::string& program, const std::string& about,
                         const std::string& footer)
    : app_(std::make_unique<CLI::App>(about, program)) {
  app_->set_version_flag("--version", fmt::format("{} {}", program, toolVersion()));
  app_->require_subcommand(0, 1);
  app_->footer(footer);
}

CommandLine::~CommandLine() = default;

Arguments CommandLine::arguments() { return Arguments(*app_); }

Arguments CommandLine::addSubcommand(const std::string& name, const std::string& summary,
                                     const std::string& heading) {
  return Arguments(*app_->add_subcommand(name, summary)->group(heading));
}

bool CommandLine::parse(std::vector<std::string> words) {
  // CLI11 takes them from the back.
  std::ranges::reverse(words);
  try {
    app_->parse(words);
    return true;
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}. See --help.", error.what()));
  }
}

bool CommandLine::chose(const std::string& subcommand) const {
  return app_->got_subcommand(subcommand);
}

std::string CommandLine::help() const { return app_->help(); }

}  // namespace gb10
