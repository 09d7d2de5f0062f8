// `targets` on what people paste, with the real assembler.
#include <map>

#include <gmock/gmock.h>

#include "fixtures/toolchain/toolkit.h"
#include "support/json_reader.h"
#include "support/text.h"
#include "tests/common/fake_ptxas.h"
#include "tools/targets/form_trial.h"
#include "tools/targets/operand_guesses.h"
#include "tools/targets/ptx_snippet.h"

namespace gb10 {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kPlain = "-gencode arch=compute_121,code=sm_121";
constexpr const char* kFamily = "-gencode arch=compute_120f,code=sm_120f";
constexpr const char* kNative = "-gencode arch=compute_121a,code=sm_121a";

class PastedInput : public testing::Test {
 protected:
  static std::string sample(const std::string& name) {
    return sourceFolder() / "tests" / "targets" / "pastes" / (name + ".txt");
  }

  ProcessResult targets(const std::string& text, std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"targets", text, "--for", "sm_121"});
    return sandbox_.cts(options);
  }

  JsonReader answer(const std::string& text) const {
    const ProcessResult result = targets(text, {"--json"});
    EXPECT_EQ(result.errors, "") << text;
    return JsonReader::parse(result.output, "output");
  }

  std::string flagOf(const std::string& text) const {
    return answer(text).at("forms").items().at(0).textOr("flag");
  }

  std::string causeOf(const std::string& error) const {
    return answer(error).at("errors").items().at(0).at("cause").text();
  }

  /// The real assembler, made to say that it knows PTX up to `version` and run after `before`.
  std::string assemblerUpTo(const std::string& version, const std::string& before) const {
    return writeFakePtxas(sandbox_,
                          "if grep -q 'version 99' \"$3\"; then echo \"ptxas $3, line 1; fatal   : "
                          "Unsupported .version 99.0; current version is '" +
                              version + "'\"; exit 255; fi\n" + before + "\nexec " +
                              Ptxas().path().string() + " \"$@\"");
  }

  void expectRefused(const ProcessResult& result, const std::string& cause) const {
    EXPECT_EQ(result.status.code, 2) << cause;
    EXPECT_THAT(result.errors, HasSubstr(cause));
    EXPECT_THAT(result.errors, Not(HasSubstr("no target takes")));
  }

  Sandbox sandbox_;
};

TEST_F(PastedInput, TheFlagForARealBuildsLogCuresThatBuild) {
  const Path nvcc = findToolkitProgram("nvcc");
  if (nvcc.empty()) GTEST_SKIP() << "needs nvcc";
  const std::string packing =
      "constexpr int kWanted = 1; __device__ float at(float* x, int i) { return x[i]; }\n"
      "__global__ void pack(float* x, int& packed) {\n" +
      readFile(sample("asm_statement")) + "}\n";
  const std::string sparse =
      "__global__ void multiply() { asm volatile(\"{ .reg .b32 r; " +
      std::string(trimmed(readFile(sample("sparse_opcode")))) +
      " {r,r,r,r}, {r,r,r,r}, {r,r,r,r}, {r,r,r,r}, r, 0, r, {0,0}, r, {0,0}; }\"); }\n";
  for (const auto& [source, flag] : {std::pair{packing, kFamily}, {packing + sparse, kNative}}) {
    sandbox_.write("k.cu", source);
    const ProcessResult failed = sandbox_.run({nvcc, "-arch=sm_121a", "-c", "k.cu"});
    ASSERT_NE(failed.status.code, 0);
    sandbox_.write("build.log", failed.errors + failed.output);
    const std::string advised = answer("build.log").textOr("flag");
    ASSERT_EQ(advised, flag) << failed.errors;
    EXPECT_THAT(targets("build.log").output, HasSubstr("build with: nvcc " + advised));
    const std::vector<std::string> words = split(advised, ' ');
    const ProcessResult cured = sandbox_.run({nvcc, words[0], words[1], "-c", "k.cu"});
    EXPECT_EQ(cured.status.code, 0) << cured.errors;
  }
}

TEST_F(PastedInput, ALogIsTheSameAsArgumentFileOrStandardInput) {
  const ProcessResult fromFile = targets(sample("docker_log"));
  EXPECT_EQ(fromFile.status.code, 0);
  EXPECT_THAT(fromFile.output, HasSubstr("In 2 places"));
  EXPECT_THAT(fromFile.output, HasSubstr("draw this error: mma.sync.mxf4.\n"));
  EXPECT_THAT(fromFile.output, HasSubstr(kFamily));
  const std::string saved = replaced(readFile(sample("docker_log")), "\n", "\x1B[0m\r\n");
  EXPECT_EQ(targets(saved).output, fromFile.output);
  sandbox_.write("saved", saved);
  EXPECT_EQ(
      sandbox_.run({"sh", "-c", "cat saved | \"$0\" targets -", buildFolder() / "bin" / "gb10-cts"})
          .output,
      fromFile.output);
  expectRefused(targets("absent.log"), "cannot read absent.log");
}

TEST_F(PastedInput, NoFlagIsPromisedForALogThatItWouldNotCure) {
  const std::string log = readFile(sample("docker_log"));
  const auto with = [&](const std::string& error) {
    const ProcessResult result = targets(log + "ptxas a.ptx, line 1; error   : " + error);
    EXPECT_THAT(result.output, Not(HasSubstr("build with"))) << error;
    return result.status.code;
  };
  EXPECT_EQ(with("Instruction 'wgmma.fence' not supported on .target 'sm_121'"), 1);
  EXPECT_EQ(with("Feature '.block_scale' not supported on .target 'sm_121'"), 3);
  EXPECT_EQ(with("Feature '.unheard_of' not supported on .target 'sm_121'"), 3);
  EXPECT_EQ(with("Unknown symbol 'x'"), 3);
}

TEST_F(PastedInput, ALogsOldToolIsToldFromAMisspelling) {
  const JsonReader json = answer(sample("old_tools"));
  EXPECT_EQ(json.at("errors").items().size(), 5U);
  for (const JsonReader& error : json.at("errors").items()) {
    EXPECT_EQ(error.at("cause").text(), "old_tool") << error.at("explanation").text();
  }
  EXPECT_EQ(causeOf("Unknown modifier '.L2::256B'"), "old_tool");
  EXPECT_EQ(causeOf("Unknown modifier '.satfinit'"), "spelling");
  EXPECT_EQ(causeOf("Not a name of any known instruction: 'ad'"), "spelling");
  EXPECT_EQ(causeOf("nvcc fatal   : Unsupported gpu architecture 'sm_12.1a'"), "spelling");
  EXPECT_EQ(causeOf("nvcc fatal   : Unsupported gpu architecture 'compute_70'"), "other");
}

TEST_F(PastedInput, FindsTheFormsBehindAPhrase) {
  EXPECT_EQ(flagOf("cvt with .e2m1x2"), kFamily);
  std::map<std::string, std::string> flags;
  for (const JsonReader& form : answer("mma with block scale").at("forms").items())
    flags[form.at("name").text()] = form.textOr("flag");
  EXPECT_EQ(flags["mma.sync.mxf4"], kFamily);
  EXPECT_EQ(flags["mma.sp.mxf4"], kNative);
  EXPECT_THAT(flags, testing::Each(testing::Key(testing::StartsWith("mma."))));
}

TEST_F(PastedInput, TriesInlineAssembly) {
  EXPECT_EQ(flagOf("mapa.shared::cluster.u32 %0, %1, %2;"), kPlain);
  EXPECT_EQ(flagOf(sample("untyped_operands")), kPlain);
  EXPECT_EQ(flagOf(readFile(sample("asm_statement"))), kFamily);
}

TEST_F(PastedInput, AnswersForTheVeryOpcodeAndNotForALikeForm) {
  // Each has the words of a listed form that needs more.
  EXPECT_EQ(flagOf("cvt.f32.f16"), kPlain);
  EXPECT_EQ(
      answer("min.f32").at("forms").items().at(0).at("targets").at("sm_90").at("result").text(),
      "accepted");
  EXPECT_EQ(flagOf(sample("sparse_opcode")), kNative);
  EXPECT_EQ(flagOf("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16"), kPlain);
  EXPECT_EQ(targets("wgmma.mma_async.sync.aligned.m64n24k16.f32.bf16.bf16").status.code, 1);
  EXPECT_EQ(answer("cvt.rn.satfinite.e2m1x2.f32").at("forms").items().at(0).at("name").text(),
            "cvt.e2m1x2.f32");
}

TEST_F(PastedInput, SaysWhenAFormIsOnlySimilar) {
  const ProcessResult result = targets("cvt.rn.e2m1x2.f32");
  EXPECT_THAT(result.output, HasSubstr("only similar"));
  EXPECT_THAT(result.output, HasSubstr("'.satfinite' modifier required"));
  EXPECT_EQ(result.status.code, 3);
  EXPECT_THAT(targets("cvt.rn.satfinit.e2m1x2.f32").output,
              HasSubstr("Did you mean '.satfinite'?"));
}

TEST_F(PastedInput, BlamesTheTargetsOnlyWhenTheyAreTheCause) {
  expectRefused(targets("cvt.rn.satfinit.e2m1x2.f32 %0, %1, %2;"), "Did you mean '.satfinite'?");
  expectRefused(targets("tcgen05.ld.sync.alined.32x32b.x1.b32 {%0}, [%1];"), "'.aligned'?");
  expectRefused(targets("tcgen05.ld.sync.aligned.32x32b.x2.b32 {%r0}, [%r1];"),
                "how this is written");
  expectRefused(targets(sample("short_vectors")), "its targets are not known");
  EXPECT_THAT(targets("wgmma.fence.sync.aligned; tcgen05.wait::ld.sync.aligned;").errors,
              HasSubstr("no target takes this"));
}

TEST_F(PastedInput, BlamesAnOldAssembler) {
  const std::string lacksType = assemblerUpTo(
      "8.5", "echo \"ptxas $3, line 9; error   : Unknown modifier '.e2m1x2'\"; exit 255");
  expectRefused(targets("cvt.rn.satfinite.relu.e2m1x2.f32 %0, %1, %2;", {"--ptxas", lacksType}),
                "ptxas 12.8.93 is too old for this");
  const std::string lacksTargets =
      assemblerUpTo("8.7", std::string("case $2 in sm_121*|sm_1[01]?a|*f) ") + kTooOld + ";; esac");
  expectRefused(targets("tcgen05.cp.cta_group::2.4x256b [%0], %1;", {"--ptxas", lacksTargets}),
                "too old to try every target");
  const ProcessResult untried = targets("add.f32 %0, %1, %2;", {"--ptxas", lacksTargets});
  EXPECT_THAT(untried.output, HasSubstr("too old to tell for 12.1"));
  EXPECT_EQ(untried.status.code, 3);
}

TEST(OperandGuesses, FitEveryListedOpcode) {
  const Ptxas ptxas;
  for (const Form& form : allForms()) {
    if (form.version > ptxas.newestVersion()) continue;
    for (const PtxOpcode& opcode : opcodesIn(form.statements)) {
      std::vector<std::string> candidates;
      for (const std::string& operands : operandGuesses(opcode)) {
        candidates.push_back(opcode.text + ' ' + operands + ';');
      }
      const FormTrial trial("guess", candidates, ptxas);
      EXPECT_TRUE(trial.accepted()) << candidates.front() << '\n' << trial.whyRefused(true);
    }
  }
}

}  // namespace
}  // namespace gb10
