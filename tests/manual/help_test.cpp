// The program's own help, which the manual relies on for its options.

#include <map>

#include <gmock/gmock.h>

#include "support/text.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Help {
  std::vector<std::string> headings;
  std::map<std::string, std::vector<std::string>> commandsUnder;
};

Help readHelp(const Sandbox& box) {
  Help help;
  for (const std::string& line : split(box.cts({"--help"}).output, '\n')) {
    if (line.ends_with(':') && line != "Options:") {
      help.headings.push_back(line.substr(0, line.size() - 1));
    } else if (line.starts_with("  ") && !help.headings.empty()) {
      help.commandsUnder[help.headings.back()].push_back(line.substr(2, line.find(' ', 2) - 2));
    }
  }
  return help;
}

TEST(Help, GroupsTheCommandsByJobAndLeadsWithTheRun) {
  const Help help = readHelp(Sandbox());
  ASSERT_THAT(help.headings,
              ElementsAre("Check this machine", "Read a report, or file a bug",
                          "Watch machines over time", "Get software to build and run",
                          "Test kernels of your own", "Contribute to the suite"))
      << "Name each command under one of the jobs in tools/cli/main.cpp.";
  EXPECT_THAT(help.commandsUnder.at("Check this machine"),
              ElementsAre("run", "ctest-dir", "list", "merge"));
}

TEST(Help, LeavesOutTheCommandsThatOnlyProgramsCall) {
  const Sandbox box;
  EXPECT_THAT(box.cts({"--help"}).output, testing::Not(HasSubstr("lacks-gpu")));
  EXPECT_THAT(box.cts({"lacks-gpu", "--help"}).output, HasSubstr("Usage: gb10-cts lacks-gpu"));
}

TEST(Help, EachCommandIsInTheManualAndTellsItsExitStatuses) {
  std::string manual = readFile(sourceFolder() / "CONTRIBUTING.md");
  for (const auto& entry : std::filesystem::directory_iterator(sourceFolder() / "docs")) {
    if (entry.path().extension() == ".md") manual += readFile(entry.path());
  }
  const Sandbox box;
  const Help help = readHelp(box);
  ASSERT_FALSE(help.commandsUnder.empty());
  for (const auto& [heading, commands] : help.commandsUnder) {
    for (const std::string& command : commands) {
      EXPECT_TRUE(contains(manual, "gb10-cts " + command)) << command;
      EXPECT_THAT(box.cts({command, "--help"}).output, HasSubstr("Exit status: ")) << command;
    }
  }
}

}  // namespace
}  // namespace gb10
