// The layout that docs/architecture.md describes.

#include <map>

#include <gtest/gtest.h>

#include "support/text.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

/// Folders that may include only from the rows after their own.
const std::vector<std::vector<std::string>> kRows = {
    {"tests"},
    {"tools"},
    {"suites"},
    {"fixtures/probe_file"},
    {"fixtures/probe", "fixtures/conv", "fixtures/recording"},
    {"fixtures/verdict", "fixtures/toolchain", "fixtures/golden"},
    {"fixtures/cubin", "fixtures/driver", "fixtures/reference"},
    {"reports", "ssm"},
    {"support"},
    {"kernels"}};

/// A path's row, and its folder there.
std::optional<std::pair<size_t, std::string>> placeOf(const std::string& path) {
  for (size_t row = 0; row < kRows.size(); ++row) {
    for (const std::string& folder : kRows[row]) {
      if (path.starts_with(folder + '/')) return std::pair{row, folder};
    }
  }
  return std::nullopt;
}

bool mayInclude(const std::string& file, const std::string& header) {
  const auto from = placeOf(file);
  if (!from) return false;
  // Kernels name their neighbours without a folder, as does the code that a bundle holds.
  if (!contains(header, "/")) return true;
  const auto to = placeOf(header);
  if (!to) return false;
  if (from != to) return from->first < to->first;
  const std::string suite = split(header, '/').at(1);
  return from->second != "suites" || suite == "common" || suite == split(file, '/').at(1);
}

TEST(Includes, TheRuleRefusesUpwardAndSideways) {
  EXPECT_TRUE(mayInclude("suites/tma/a.cpp", "suites/common/b.h"));
  EXPECT_TRUE(mayInclude("fixtures/probe/a.cpp", "reports/b.h"));
  EXPECT_FALSE(mayInclude("suites/tma/a.cpp", "suites/warp/b.h"));
  EXPECT_FALSE(mayInclude("suites/common/a.cpp", "suites/warp/b.h"));
  EXPECT_FALSE(mayInclude("reports/a.cpp", "fixtures/verdict/b.h"));
  EXPECT_FALSE(mayInclude("reports/a.cpp", "ssm/b.h"));
  EXPECT_FALSE(mayInclude("fixtures/verdict/a.cpp", "fixtures/probe/b.h"));
  EXPECT_FALSE(mayInclude("support/a.cpp", "../tools/b.h"));
}

TEST(Includes, AllRunDownward) {
  const ProcessResult found = runProcess({"grep", "-rE", "^#include \"", "tests", "tools", "suites",
                                          "fixtures", "reports", "ssm", "support", "kernels"},
                                         {.workingFolder = sourceFolder()});
  ASSERT_EQ(found.status.code, 0) << found.errors;
  for (const std::string& line : split(found.output, '\n')) {
    EXPECT_TRUE(mayInclude(split(line, ':').at(0), split(line, '"').at(1))) << line;
  }
}

// The linker would take the destructor of one for both, without a word.
TEST(Headers, DefineNoTwoTypesOfOneName) {
  const ProcessResult found =
      runProcess({"grep", "-rE", "--include=*.h", R"(^(namespace \S+|(struct|class) \w+( .*)?) \{)",
                  "tests", "tools", "suites", "fixtures", "reports", "ssm", "support"},
                 {.workingFolder = sourceFolder()});
  std::map<std::string, std::string> fileOfType;
  std::string space;
  for (const std::string& line : split(found.output, '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    if (words.at(0).ends_with(":namespace")) {
      space = words.at(1);
      continue;
    }
    const auto [known, isNew] = fileOfType.emplace(space + "::" + words.at(1), line);
    EXPECT_TRUE(isNew) << line << " and " << known->second;
  }
  EXPECT_GT(fileOfType.size(), 100);
}

TEST(Traits, NoCodeOutsideTheSuitesComparesASuitesOrAProbesName) {
  const ProcessResult found = runProcess(
      {"grep", "-rlE", R"((suite|probe)(\.name)? *[=!]=+ *["'])", "tools", "fixtures", "reports"},
      {.workingFolder = sourceFolder()});
  EXPECT_EQ(found.output, "reports/released.cpp\n");
}

}  // namespace
}  // namespace gb10
