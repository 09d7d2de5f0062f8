#include "tools/targets/paste.h"

#include <gmock/gmock.h>

#include "fixtures/toolchain/form_kernel.h"
#include "support/error.h"
#include "tools/targets/ptx_snippet.h"

namespace gb10 {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string completed(const std::string& pasted) {
  return PtxSnippet(Paste::read(pasted).text).completions().front();
}

void expectRefused(const std::string& pasted, const std::string& cause) {
  EXPECT_THAT([&] { kernelAround(completed(pasted)); },
              ThrowsMessage<InputError>(HasSubstr(cause)));
}

TEST(Paste, TellsItsKinds) {
  EXPECT_EQ(Paste::read("cvt with .e2m1x2").kind, Paste::Kind::kWords);
  EXPECT_EQ(Paste::read("`tcgen05.wait::ld.sync.aligned;`\n").kind, Paste::Kind::kOpcode);
  EXPECT_EQ(Paste::read("add.f32 %0, %1, %2").kind, Paste::Kind::kCode);
  EXPECT_EQ(Paste::read("Feature \u2018x\u2019 not supported on .target \u2018sm_121\u2019").kind,
            Paste::Kind::kLog);
}

TEST(Paste, TypesOperandsByTheirConstraints) {
  EXPECT_EQ(completed(R"x(__asm__ __volatile__("shl." /* a: b */ "b64 %0, %1, %2;\n"
                          "mov.u32 %3, %%laneid;" : "=l"(f(a)) : "l"(b["("]), "n"(7), "r"(c));)x"),
            "shl.b64 %rd0, %rd1, 7; mov.u32 %r3, %laneid;");
}

TEST(Paste, TypesOperandsByTheirInstruction) {
  EXPECT_EQ(completed("@%2 ld.global.v2.f64 {%0, %1}, [%3+%4];"),
            "@%p2 ld.global.v2.f64 {%d0, %d1}, [%d3+0];");
  EXPECT_EQ(completed("mov.u32 %0, %%smid;"), "mov.u32 %r0, %smid;");
  EXPECT_EQ(completed("{ .reg .b8 t<2>; cvt.rn.satfinite.e2m1x2.f32 t1, x1, %2;"),
            "{ .reg .b8 t<2>; cvt.rn.satfinite.e2m1x2.f32 t1, %r1, %r2;}");
}

TEST(Paste, GroupsALogsErrorsByTheirLineOfPtx) {
  const auto line = [](const std::string& place, const std::string& phrase) {
    return "\x1B[31m#7 1.5 \x1B[0mptxas " + place + "; error   : Feature '\x1B[01m" + phrase +
           "\x1B[m\x1B[K' not supported on .target 'sm_121'\n";
  };
  const std::vector<LogEntry> log =
      readBuildLog(line("a.ptx, line 1", ".x") + line("b.ptx, line 1", ".x") +
                   line("a.ptx, line 1", ".y") + line("b.ptx, line 2", ".x") +
                   "ptxas a.ptx, line 3; warning : Instruction 'x' is deprecated\n");
  ASSERT_EQ(log.size(), 2U);
  ASSERT_EQ(log[0].complaints.size(), 2U);
  EXPECT_EQ(log[0].complaints[1].subject, ".y");
  EXPECT_EQ(log[0].complaints[1].target, "sm_121");
  EXPECT_EQ(log[1].count, 2U);
}

TEST(Paste, NamesWhatItCannotRead) {
  expectRefused(" \n", "empty");
  expectRefused("Building wheel\nFailed\n", "no error of ptxas");
  expectRefused("ptxas fatal   : Ptx assembly aborted due to errors", "only ptxas's last line");
  expectRefused(std::string("ELF\0\0", 5), "not text");
  expectRefused(".visible .entry k() { ret; }", "PTX module");
  expectRefused("asm(\"ld.\" SPACE \".b32 %0, [%1];\");", "'SPACE' among its strings");
  expectRefused("asm(\"exit;\"); asm(\"trap;\");", "2 asm statements");
  expectRefused("asm(\n#if A\n\"exit;\"\n#endif\n);", "preprocessor");
  expectRefused("asm(\"exit;", "no closing quote");
  expectRefused("asm(\"add%0.f32 a, b, c;\" :: \"C\"(mode));", "text from the program");
}

TEST(Paste, RefusesPastItsLimits) {
  std::string errors;
  std::string statements;
  for (size_t i = 0; i <= kMaxDistinctErrors; ++i) {
    errors += "Unknown modifier '.m" + std::to_string(i) + "'\n";
    statements += "exit;";
  }
  expectRefused(errors, "more than 200 different errors");
  expectRefused(statements, "the limit is 128");
  expectRefused("exit;" + std::string(Paste::kMaxCodeBytes, ' '), "at most 16384 bytes");
  expectRefused("mov.b32 {%r0..255, %h0..255, %d0..255, %f0..255}, %p0;", "1024 registers");
}

}  // namespace
}  // namespace gb10
