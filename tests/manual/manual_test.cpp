// The commands and links of the README and the manual.

#include <algorithm>
#include <cctype>
#include <set>

#include <gmock/gmock.h>

#include "support/text.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

std::vector<std::string> pages() {
  std::vector<std::string> names = {"README.md", "CONTRIBUTING.md"};
  for (const auto& entry : std::filesystem::directory_iterator(sourceFolder() / "docs")) {
    if (entry.path().extension() == ".md")
      names.push_back("docs/" + entry.path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

/// Each text between `open` and the next `close`.
std::vector<std::string> textsBetween(const std::string& text, const std::string& open,
                                      const std::string& close) {
  std::vector<std::string> found;
  for (size_t at = text.find(open); at != text.npos; at = text.find(open, at)) {
    at += open.size();
    found.push_back(text.substr(at, text.find(close, at) - at));
  }
  return found;
}

/// A run of whole suites takes the stand-in minutes, and so is cut to a shard. It computes nothing,
/// so a case that it has launched may fail, but only for its output. Under qemu-user, `doctor`
/// cannot open the toolkit's NVRTC, and says so.
constexpr const char* kWrapper = R"(#!/bin/sh
case "$*" in
  *--probe*|*Baseline*) ;;
  run*) set -- "$@" --shard 1/999 ;;
  nightly*) set -- "$@" -- --shard 1/999 ;;
esac
"$REAL_PROGRAMS/gb10-cts" "$@"
fails_for_output_alone() {
  grep '"verdict":"fail"' "$1" >failed && ! grep -v '"outcome":"wrong_output".*"launch":' failed &&
    ! grep launch/Baseline failed
}
case "$? ${QEMU_LD_PREFIX:+emulated} $*" in
  "0 "*|"3 emulated doctor") ;;
  "1 "*" run"*) fails_for_output_alone gb10-cts-report.json ;;
  "1 "*" nightly "*) fails_for_output_alone nights/latest/report.json ;;
  *) exit 1 ;;
esac
)";

class Page : public testing::TestWithParam<std::string> {};

TEST_P(Page, HasAnExampleThatRuns) {
  const std::vector<std::string> blocks =
      textsBetween(readFile(sourceFolder() / GetParam()), "\n```sh\n", "\n```");
  ASSERT_FALSE(blocks.empty());
  if (contains(join(blocks, "\n"), "gb10-cts capture") && !canCapture())
    GTEST_SKIP() << "It was built without CUPTI.";
  Sandbox box;
  box.useStandIn();
  std::filesystem::permissions(box.write("wrapped/gb10-cts", kWrapper),
                               std::filesystem::perms::owner_all);
  std::filesystem::create_directory_symlink(sourceFolder() / "examples", box.path("examples"));
  box.options.environment["REAL_PROGRAMS"] = buildFolder() / "bin";
  const ProcessResult ran =
      box.run({"sh", "-exc",
               "PATH=$PWD/wrapped:$REAL_PROGRAMS:$PATH:${CUDA_HOME:-/usr/local/cuda}/bin\n" +
                   join(blocks, "\n")});
  EXPECT_EQ(ran.status.code, 0) << shortened(ran.output, 3000) << ran.errors;
}

/// As GitHub makes them.
std::set<std::string> anchorsOf(const Path& page) {
  std::set<std::string> anchors;
  for (const std::string& heading : textsBetween('\n' + readFile(page), "\n#", "\n")) {
    std::string anchor = replaced(lowerCase(heading.substr(heading.find(' ') + 1)), " ", "-");
    std::erase_if(anchor, [](unsigned char letter) {
      return std::isalnum(letter) == 0 && letter != '-' && letter != '_';
    });
    anchors.insert(anchor);
  }
  return anchors;
}

void expectLinksToExist(const Path& page) {
  SCOPED_TRACE(page);
  for (const std::string& link : textsBetween(readFile(page), "](", ")")) {
    if (link.starts_with("http")) continue;
    const size_t mark = link.find('#');
    const Path target = mark == 0 ? page : page.parent_path() / link.substr(0, mark);
    ASSERT_TRUE(exists(target)) << link;
    if (mark == link.npos) continue;
    EXPECT_THAT(anchorsOf(target), testing::Contains(link.substr(mark + 1))) << link;
  }
}

TEST_P(Page, LinksToWhatExists) { expectLinksToExist(sourceFolder() / GetParam()); }

/// Source files are not installed, so the manual gives their paths and no links.
TEST_P(Page, NamesSourceFilesThatExist) {
  const std::string text = readFile(sourceFolder() / GetParam());
  for (const std::string folder : {".github/", "ci/", "fixtures/", "golden/", "kernels/",
                                   "reports/", "ssm/", "suites/", "support/", "tests/", "tools/"}) {
    for (const std::string& rest : textsBetween(text, '`' + folder, "`")) {
      const std::string path = folder + rest.substr(0, rest.find_first_of(" <"));
      const bool isWrittenByCtest = path == "reports/report.json";
      EXPECT_TRUE(isWrittenByCtest || exists(sourceFolder() / path)) << path;
    }
  }
}

TEST(Changelog, LinksToWhatExists) { expectLinksToExist(sourceFolder() / "CHANGELOG.md"); }

TEST(InstalledManual, LinksToWhatExistsAfterTheTreeWasMoved) {
  const Sandbox box;
  ASSERT_EQ(
      box.run({"cmake", "--install", buildFolder(), "--prefix", box.path("first")}).status.code, 0);
  std::filesystem::rename(box.path("first"), box.path("a tree"));
  const Path manual = box.path("a tree/share/doc/gb10-cts");
  for (const std::string& page : pages()) expectLinksToExist(manual / page);
  expectLinksToExist(manual / "CHANGELOG.md");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(manual)) {
    EXPECT_THAT(canonical(entry.path()).string(),
                testing::StartsWith(canonical(box.path("a tree"))))
        << "A link must not lead back to the clone.";
  }
}

INSTANTIATE_TEST_SUITE_P(Manual, Page, testing::ValuesIn(pages()), [](const auto& page) {
  return replaced(Path(page.param).stem().string(), "-", "_");
});

}  // namespace
}  // namespace gb10
