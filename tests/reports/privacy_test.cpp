#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/redact.h"
#include "reports/report_file.h"
#include "support/text.h"
#include "tests/common/sample.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUser = "quokkaperson";
constexpr const char* kHost = "wombat-lab-17";
constexpr const char* kHome = "Numbat Home";
constexpr const char* kUuid = "8932f937-d72c-4106-c12f-20bd9faed9f6";
constexpr const char* kToken = "s3cr3t-echidna-0123456789";

/// An assembler that fails with everything private in its message.
constexpr std::string_view kIndiscreetPtxas = R"(#!/bin/sh
case $1 in --version) exec "$REAL_PTXAS" "$@" ;; esac
echo "ptxas error   : $USER@$HOSTNAME ran $0 in $HOME, PATH=/bin:$HOME/bin [$TMPDIR] on $CUDA_VISIBLE_DEVICES --key=$HF_TOKEN" >&2
exit 1
)";

/// Makes every kind of output in out/: from a failing GPU case, a talkative tool and a broken run.
constexpr std::string_view kEveryOutput = R"sh(
set -u
export REAL_PTXAS=$(PATH=${CUDA_HOME:-/usr/local/cuda}/bin:$PATH command -v ptxas)
cts=$1 ptxas=$HOME/$USER-ptxas
gpu=launch/Baseline.Run/block33 tool=toolchain/PtxTarget.Run/featurePtxSm90_targetSm90
mkdir out && cd out || exit
"$cts" run --filter "$gpu:$tool" --ptxas "$ptxas" --report r.json
STAND_IN_SCRIPT=block33=break "$cts" run --filter 'launch/Baseline*' --report broken.json
rm ../stand-in-break
"$cts" diff broken.json r.json
for name in r.md r.html r.xml; do "$cts" render r.json -o $name; done
"$cts" bundle r.json --case $gpu -o gpu.tar
"$cts" bundle r.json --case $tool --ptxas "$ptxas" -o tool.tar
"$cts" run --filter $gpu --report "$HOME/r.json"
"$cts" run --suite device --report device.json
"$cts" propose-golden device.json -o golden
GB10_CTS=$cts "$2" --history nights -- --filter $tool --ptxas "$ptxas"
)sh";

TEST(Privacy, AFolderWithBracketsIsDroppedAlsoIfItIsNotHere) {
  EXPECT_EQ(withoutSecrets("/no/such (1)/place[2]/e.h(3): a / b"), "<path>/e.h(3): a / b");
  EXPECT_EQ(withoutSecrets("/no/such/e.h(3) and /no/other/f.h("), "<path>/e.h(3) and <path>/f.h(");
}

TEST(Privacy, ANightsFolderDoesNotSayWhereItLies) {
  Sandbox box;
  box.useStandIn("block33=wrong");
  box.cts(
      {"nightly", "--history", box.path("quokka/nights"), "--", "--filter", "launch/Baseline.*"});
  EXPECT_THAT(box.read("quokka/nights/latest/summary.txt"), testing::HasSubstr("Verdict: fail"));
  EXPECT_EQ(box.run({"grep", "-rl", "quokka", "quokka/nights"}).output, "");
}

TEST(Privacy, NothingPlantedIsInAnyOutput) {
  Sandbox sandbox;
  sandbox.useStandIn("block33=wrong");
  const Path home = sandbox.path(kHome);
  fs::create_directories(home / "tmp");
  fs::permissions(sandbox.write(std::string(kHome) + '/' + kUser + "-ptxas", kIndiscreetPtxas),
                  fs::perms::owner_all);
  for (const auto& [name, value] : std::map<std::string, std::string>{
           {"USER", kUser},
           {"LOGNAME", kUser},
           {"HOSTNAME", kHost},
           {"HOME", home},
           {"TMPDIR", home / "tmp"},
           {"HF_TOKEN", kToken},
           {"CUDA_VISIBLE_DEVICES", std::string("GPU-") + kUuid + ",GPU-8932f937"}}) {
    sandbox.options.environment[name] = value;
  }
  const ProcessResult ran =
      sandbox.run({"sh", "-c", std::string(kEveryOutput), "sh", buildFolder() / "bin/gb10-cts",
                   sourceFolder() / "ci/nightly"});
  sandbox.write("out/terminal", ran.output + ran.errors);

  for (const char* const name : {"r.md", "r.html", "r.xml", "gpu.tar", "tool.tar",
                                 "broken.json.journal", "golden", "nights/latest/report.md"}) {
    EXPECT_TRUE(fs::exists(sandbox.path("out") / name)) << name << ran.output << ran.errors;
  }
  EXPECT_THAT(sandbox.read("out/r.md"), testing::HasSubstr("<user>@<host> ran"));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(sandbox.path("out"))) {
    if (!entry.is_regular_file()) continue;
    const std::string text = readFile(entry.path());
    for (const std::string& secret : std::vector<std::string>{
             kUser, kHost, "Numbat", "8932f937", "20bd9faed9f6", kToken,
             home.parent_path().filename(), buildFolder(), sourceFolder() / "kernels"}) {
      EXPECT_FALSE(contains(text, secret)) << secret << " is in " << entry.path();
    }
  }
}

TEST(Privacy, RedactsByShapeWhatTheEnvironmentDoesNotName) {
  const std::pair<const char*, const char*> changes[] = {
      {"in /home/ann/k.cu(3): error", "in <path>/k.cu(3): error"},
      {"cd /home/ann", "cd <path>"},
      {"-L/home/ann/lib,/srv/x/y:/opt/a/b [/a/b/c] `/a/b`",
       "-L<path>/lib,<path>/y:<path>/b [<path>/c] `<path>/b`"},
      {"file:///home/ann/k.cu", "file:<path>/k.cu"},
      {"in /data/Ann Lee/My Big Project/k.cu(3)", "in <path>/k.cu(3)"},
      {"cannot open '/data/a b c d e f/k x.h'", "cannot open '<path>/k x.h'"},
      {"/a/b.h is not /c/d.h -I/e/f", "<path>/b.h is not <path>/d.h -I<path>/f"},
      {"GPU-8932f937,MIG-1a2b", "GPU-<uuid>,MIG-<uuid>"},
      {"hf_abcdefghijklmnopqrstuvwx and ghp_ABCDEFGHIJKLMNOP0123", "<secret> and <secret>"}};
  for (const auto& [text, wanted] : changes) EXPECT_EQ(redacted(text), wanted);
  for (const char* const kept :
       {"https://docs.nvidia.com/cuda/a/b#c", "launch/Baseline.Run/block32", "GPU-free, 1/2, a / b",
        "task-sk-1 GPU-accelerated"}) {
    EXPECT_EQ(redacted(kept), kept);
  }
}

TEST(Privacy, OptionsLoseFoldersAndSecretsButNoEvidence) {
  const std::pair<const char*, const char*> changes[] = {
      {"-I/data/Ann (old); x y z w v/inc", "-I<path>/inc"},
      {"-DAPI_KEY=0123456789abcdef", "-DAPI_KEY=<secret>"},
      {"--define-macro=PASSWORD=hunter2", "--define-macro=PASSWORD=<secret>"},
      {"-DDIR=\"/home/ann/x\"", "-DDIR=\"<path>/x\""},
      {"-DNUM_TOKENS=128", "-DNUM_TOKENS=128"},
      {"-DKEY_TYPE=uint32_t", "-DKEY_TYPE=uint32_t"},
      {"-DHALF=n/2", "-DHALF=n/2"}};
  for (const auto& [option, wanted] : changes) EXPECT_EQ(redactedOption(option), wanted);
}

TEST(Privacy, AProbeFileAndItsBundleLeakNothingAndItsScriptRunsNothingElse) {
  Sandbox box;
  box.useStandIn();
  const std::string token = "hf_abcdefghijklmnopqrstuvwx";
  box.options.environment["USER"] = kUser;
  box.options.environment["HOME"] = box.path(kHome);
  box.options.workingFolder =
      box.write(std::string(kHome) + "/inc/f.h", "__device__ int f(int x) { return 2 * x + 1; }")
          .parent_path()
          .parent_path();
  box.write(std::string(kHome) + "/a b;touch x.cu",
            "#include <f.h>\nextern \"C\" __global__ void k_baseline(int* out) { out[threadIdx.x] "
            "= f(threadIdx.x); }");
  box.write(
      std::string(kHome) + "/p.json",
      fmt::format(
          R"({{"format_version": 1, "about": "By {0} with {1}", "source": "a b;touch x.cu", "kernel": "k_baseline",
      "include": ["inc"], "options": ["-lineinfo"], "defines": ["WHO={{who}}", "API_KEY=wombat0123456789", "DIR=\"{2}/d\""], "matrix": {{"who": ["{0}", "{1}"]}},
      "arguments": [{{"name": "out", "type": "s32", "count": "threads", "expect": "2 * i + 1"}}]}})",
          kUser, token, box.path(kHome).string()));
  const ProcessResult ran = box.run({"sh", "-ec", R"(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
      "$0" run --probe p.json --report r.json
      "$0" bundle r.json --probe p.json --case user/File.Run/whoPrivate1 -o b.tar
      tar xf b.tar; cd gb10-cts-bundle/source/*; sh compile-*.sh; ls)",
                                     buildFolder() / "bin/gb10-cts"});
  ASSERT_EQ(ran.status.code, 0) << ran.output << ran.errors;
  EXPECT_THAT(split(ran.output, '\n'), testing::AllOf(testing::Contains("a b;touch x.cubin"),
                                                      testing::Not(testing::Contains("x.cu"))));
  const std::string all = lowerCase(ran.output + box.read(std::string(kHome) + "/r.json") +
                                    box.read(std::string(kHome) + "/b.tar"));
  for (const std::string& secret :
       std::vector<std::string>{kUser, "numbat", "abcdefghijklmnopqrstuvwx", "wombat",
                                box.path("").parent_path().filename()}) {
    EXPECT_FALSE(contains(all, secret)) << secret;
  }
}

TEST(Privacy, AUsersNameDamagesNoEvidence) {
  Sandbox box;
  box.useStandIn("block33=fault");
  box.options.environment["USER"] = "sync";
  box.write(
      "known.json",
      R"({"format_version": 1, "known_issues": [{"cases": "*/block33", "outcome": "fault", "stage": "sync",
      "cuda_error": "CUDA_ERROR_LAUNCH_FAILED", "reason_contains": "fault at sync", "bug": "https://me:pw@github.com/sync/x/issues/1"}]})");
  const ProcessResult ran = box.cts({"run", "--known-issues", "known.json", "--details", "--filter",
                                     "launch/Baseline.Run/block33:*featureReduxSyncF32_targetSm90",
                                     "--report", "r.json"});
  EXPECT_EQ(ran.status.code, 0);
  EXPECT_THAT(ran.output, testing::HasSubstr("https://github.com/sync/x/issues/1 : fault at sync"));
  EXPECT_THAT(box.read("r.json"), testing::Not(testing::HasSubstr("<user>")));
}

TEST(Terminal, GetsNoEscapeFromAReportAKnownIssueOrACompiler) {
  Sandbox box;
  box.useStandIn("block33=wrong");
  Report report = sampleReport(3);
  makeFail(report.cases[0]);
  plantEverywhere(report, "\x1B]0;x\x07");
  writeReport(box.path("planted.json"), report);
  box.write(
      "known.json",
      R"({"format_version": 1, "known_issues": [{"cases": "*33", "outcome": "wrong_output", "stage": "compare", "bug": "\u001b[2J"}]})");
  box.write("bad.json", R"({"\u001b[2J": 1})");
  box.write("k.cu", "#error \x1B[2J\n");
  box.write(
      "p.json",
      R"({"format_version": 1, "source": "k.cu", "kernel": "k", "arguments": [{"name": "o", "type": "u32", "count": 1, "expect": 1}]})");
  for (const char* const command :
       {"gb10-cts merge planted.json -o m.json",
        "gb10-cts run --filter '*Baseline.*' --known-issues known.json --details",
        "gb10-cts run --known-issues bad.json", "gb10-cts run --probe p.json",
        "gb10-cts-suites --probe p.json", "gb10-cts-suites --known-issues bad.json"}) {
    const ProcessResult ran =
        box.run({"sh", "-c", std::string("\"$0\"/") + command + " 2>&1", buildFolder() / "bin"});
    EXPECT_TRUE(contains(ran.output, "\uFFFD") && !contains(ran.output, "\x1B")) << command << '\n'
                                                                                 << ran.output;
  }
}

}  // namespace
}  // namespace gb10
