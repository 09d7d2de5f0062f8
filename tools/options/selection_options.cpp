#include "tools/options/selection_options.h"

#include <algorithm>

#include "support/error.h"
#include "support/files.h"
#include "support/target.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// --soak and --probe imply these values of --suite.
constexpr const char* kSuiteOfSoak = "health";
constexpr const char* kSuiteOfProbeFiles = "user";

void refuseIf(bool isWrong, const char* message) {
  if (isWrong) throw InputError(message);
}

void readShard(const std::string& text, RunSettings& settings) {
  const size_t slash = text.find('/');
  refuseIf(slash == std::string::npos, "--shard: write it as I/N, such as 1/4");
  settings.shardCount = parseNumber("--shard's N", text.substr(slash + 1), 1, 1000);
  settings.shardIndex = parseNumber("--shard's I", text.substr(0, slash), 1, settings.shardCount);
}

}  // namespace

void SelectionOptions::declare(Arguments& arguments) {
  arguments.texts("--suite", given_.suites, "NAME", "Only this suite; may be repeated");
  arguments.text(
      "--filter", given_.filter, "GLOB",
      "Only the ids that match, as --gtest_filter: * and ?, A:B for either, A-B for A without B");
  arguments.text("--shard", shard_, "I/N", "Only part I of N, counted from 1");
  arguments.text("--programs", programs_, "N",
                 "Search N programs from the seed for compiler faults, instead of the fixed set");
  arguments.text("--soak", soak_, "SECONDS",
                 "The suite health, with a full load for so long. It can cut a weak unit's power");
  arguments.flag("--thorough", given_.thorough,
                 "About twenty minutes, for a new or suspect machine: more inputs and memory, "
                 "deliberate faults");
  arguments.flag("--offline", given_.offline, "Only what needs no GPU");
  arguments.text("--target", given_.target, "TARGET", "What --offline compiles for (sm_121a)");
  arguments.flag("--sabotage", given_.sabotage, "Corrupt each output; pass if its check fails");
  arguments.paths(
      "--probe", given_.probes,
      "Your own kernels, instead of the suites: probe files, captures, or folders of them");
  arguments.flag("--with-suites", given_.withSuites, "With --probe, the built-in suites too");
  arguments.text("--ssm-library", given_.ssmLibrary, "FILE",
                 "Your own conv, instead of the suites");
  arguments.text("--ssm-symbol", given_.ssmSymbol, "NAME",
                 "Its function; NAME:struct if that takes the struct");
}

RunSettings SelectionOptions::applyTo(RunSettings settings) const {
  refuseIf(!given_.target.empty() && !given_.offline,
           "--target needs --offline: on a GPU the target is the device's own");
  refuseIf(given_.sabotage && given_.offline, "--sabotage needs a GPU, and --offline uses none");
  refuseIf(given_.thorough && given_.offline, "--thorough needs a GPU, and --offline uses none");
  refuseIf(given_.ssmLibrary.empty() != given_.ssmSymbol.empty(),
           "--ssm-library and --ssm-symbol go together");
  refuseIf(!given_.ssmLibrary.empty() && !given_.probes.empty(),
           "--probe and --ssm-library cannot be in one run");
  refuseIf(given_.withSuites && given_.probes.empty(), "--with-suites needs --probe");
  settings.suites = given_.suites;
  settings.withSuites =
      !given_.probes.empty() &&
      (given_.withSuites || std::ranges::any_of(given_.suites, [](const std::string& name) {
         return name != kSuiteOfProbeFiles;
       }));
  settings.filter = given_.filter;
  settings.thorough = given_.thorough;
  settings.offline = given_.offline;
  settings.sabotage = given_.sabotage;
  settings.probes = given_.probes;
  settings.ssmSymbol = given_.ssmSymbol;
  if (!programs_.empty())
    settings.programs = parseNumber("--programs", programs_, 1, kMostPrograms);
  if (!soak_.empty()) {
    settings.soakSeconds = parseNumber("--soak", soak_, 1, kLongestSoakSeconds);
    if (settings.suites.empty()) settings.suites = {kSuiteOfSoak};
    refuseIf(given_.offline, "--soak needs a GPU, and --offline uses none");
  }
  if (!shard_.empty()) readShard(shard_, settings);
  if (!given_.target.empty()) settings.target = Target::parse(given_.target).name();
  if (!settings.probes.empty() && !settings.suites.empty() &&
      std::ranges::count(settings.suites, kSuiteOfProbeFiles) == 0) {
    settings.suites.emplace_back(kSuiteOfProbeFiles);
  }
  for (const std::string& path : given_.probes) {
    // Each worker reads it anew, which a pipe would not bear.
    std::error_code absent;
    if (!std::filesystem::is_directory(path, absent)) const MappedFile regular(path);
  }
  if (const std::string& library = given_.ssmLibrary; !library.empty()) {
    const MappedFile readable(library);
    // dlopen would look for a bare name in the system's folders.
    settings.ssmLibrary =
        contains(library, "/") ? Path(library) : std::filesystem::absolute(library);
  }
  return settings;
}

}  // namespace gb10
