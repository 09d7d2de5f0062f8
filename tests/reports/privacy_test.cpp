#include <gmock/gmock.h>

#include "reports/redact.h"
#include "support/text.h"
#include "tests/support/sandbox.h"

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
      {"GPU-8932f937,MIG-1a2b", "GPU-<uuid>,MIG-<uuid>"},
      {"hf_abcdefghijklmnopqrstuvwx and ghp_ABCDEFGHIJKLMNOP0123", "<secret> and <secret>"}};
  for (const auto& [text, wanted] : changes) EXPECT_EQ(redacted(text), wanted);
  for (const char* const kept :
       {"https://docs.nvidia.com/cuda/a/b#c", "launch/Baseline.Run/block32", "GPU-free, 1/2, a / b",
        "task-sk-1 GPU-accelerated"}) {
    EXPECT_EQ(redacted(kept), kept);
  }
}

}  // namespace
}  // namespace gb10
