// A probe file's headers are found as nvcc finds them, and an edit is never missed.

#include <gmock/gmock.h>

#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

class Headers : public testing::Test {
 protected:
  /// The exit status of an offline run of a kernel that asserts V == 2 after these lines.
  int compile(const std::string& lines, const std::string& keys = "") {
    box.write(
        "my src/k.cu",
        lines +
            "\nstatic_assert(V == 2);\nextern \"C\" __global__ void k(unsigned* o) { *o = V; }\n");
    box.write("my src/p.json",
              R"({"format_version": 1, "source": "k.cu", "kernel": "k", )" + keys +
                  R"("arguments": [{"name": "o", "type": "u32", "count": 1, "expect": 2}]})");
    last = box.cts({"run", "--offline", "--probe", "my src/p.json"});
    return last.status.code;
  }

  /// It must compile with V as 2 in `header`, and stop once that is edited.
  void expectToFollow(const std::string& header, const std::string& lines,
                      const std::string& keys = "") {
    box.write(header, "#undef V\n#define V 2\n");
    EXPECT_EQ(compile(lines, keys), 0) << last.output << last.errors;
    box.write(header, "#undef V\n#define V 3\n");
    EXPECT_EQ(compile(lines, keys), 1) << header;
  }

  Sandbox box;
  ProcessResult last;
};

TEST_F(Headers, OneOutsideTheIncludeFoldersIsNotStale) {
  box.write("my src/inc/a.h", "#include \"../../common/v.h\"\n");
  expectToFollow("common/v.h", "#include <a.h>", R"("include": ["inc"],)");
}

TEST_F(Headers, EachFindsTheOneBesideIt) {
  for (const std::string folder : {"a", "b"})
    box.write("my src/" + folder + "/x.h", "#include \"config.h\"\n");
  box.write("my src/a/config.h", "#define V 1\n");
  box.write("my src/config.h", "#error the wrong one\n");
  expectToFollow("my src/b/config.h", "#include \"a/x.h\"\n#include \"b/x.h\"");
}

TEST_F(Headers, TheUsersComeBeforeTheSuitesOwn) {
  expectToFollow("my src/inc/common.cuh", "#include \"common.cuh\"", R"("include": ["inc"],)");
}

TEST_F(Headers, OneFileByTwoPathsIsIncludedOnce) {
  box.write("my src/inc/once.h", "\xEF\xBB\xBF#pragma once\r\nconstexpr int V = 2;\r\n");
  EXPECT_EQ(compile("#include \"inc/once.h\"\n#include <once.h>", R"("include": ["inc"],)"), 0)
      << last.output;
}

TEST_F(Headers, OneThatAMacroNamesIsNotStale) {
  expectToFollow("my src/v.h", "#define NAME \"v.h\"\n#include NAME");
  box.write("my src/inc/a.h", "#define NAME <w.h>\n#include NAME\n");
  expectToFollow("my src/inc/w.h", "#include <a.h>", R"("include": ["inc"],)");
  box.write("my src/inc/a.h", "#define NAME \"../../far/v.h\"\n#include NAME\n");
  expectToFollow("far/v.h", "#include <a.h>", R"("include": ["inc"],)");
}

TEST_F(Headers, OneThatTheEnvironmentNamesIsNotStale) {
  box.options.environment["CPATH"] = box.path("far");
  expectToFollow("far/v.h", "#include <v.h>", R"("compiler": "nvcc",)");
}

TEST_F(Headers, NoneComesFromTheWorkingFolder) {
  box.write("v.h", "#define V 2\n");
  EXPECT_EQ(compile("#include \"v.h\""), 1);
  EXPECT_THAT(last.output, HasSubstr("v.h"));
}

}  // namespace
}  // namespace gb10
