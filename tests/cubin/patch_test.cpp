#include "fixtures/cubin/patch.h"

#include <gmock/gmock.h>

#include "fixtures/cubin/cubin.h"
#include "fixtures/cubin/cubin_file.h"
#include "support/error.h"
#include "tests/common/toolkit_sandbox.h"

namespace gb10 {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

PatchSteps to(const std::string& target) { return {.target = Target::parse(target)}; }

class Patch : public testing::Test {
 protected:
  Bytes build(const std::string& target, const std::string& sample = "trivial") const {
    return bench.bytes(bench.cubin(sample, target));
  }

  ToolkitSandbox bench;
};

TEST_F(Patch, MakesTheTrivialKernelByteForByteItsNativeBuild) {
  for (const auto& [from, target] : {std::pair{"sm_100a", "sm_121a"},
                                     {"sm_120a", "sm_121a"},
                                     {"sm_120f", "sm_121a"},
                                     {"sm_121a", "sm_120a"},
                                     {"sm_121a", "sm_121f"}}) {
    EXPECT_TRUE(patchCubin(build(from), to(target)).image == build(target)) << from << target;
  }
}

TEST_F(Patch, DoesSoWithCuda12InBothAbis) {
  if (!cuda12Sample("")) GTEST_SKIP() << "GB10_CTS_SAMPLES_DIR is not set";
  const auto sample = [&](const std::string& target) {
    return bench.bytes(*cuda12Sample("k_" + target + ".cubin"));
  };
  for (const auto& [from, target] : {std::pair{"sm_90", "sm_90a"},
                                     {"sm_90a", "sm_90"},
                                     {"sm_100a", "sm_121a"},
                                     {"sm_120f", "sm_121a"},
                                     {"sm_121a", "sm_120f"}}) {
    EXPECT_TRUE(patchCubin(sample(from), to(target)).image == sample(target)) << from << target;
  }
  const PatchResult old = patchCubin(sample("sm_80"), {.target = Target{89}, .smByteOnly = true});
  ASSERT_EQ(old.changes.size(), 1u);
  EXPECT_EQ(old.changes[0].offset, 0x30u);
}

TEST_F(Patch, ReachesEveryTargetAndComesBack) {
  for (const std::string from : {"sm_90", "sm_90a", "sm_100f", "sm_121", "sm_121a"}) {
    const Bytes original = build(from, "resources");
    for (const std::string target :
         {"sm_89", "sm_90a", "sm_100a", "sm_120", "sm_120f", "sm_121a"}) {
      const Bytes there = patchCubin(original, to(target)).image;
      EXPECT_EQ(readCubin(there).target.name(), target) << from;
      const Bytes back = patchCubin(there, to(from)).image;
      EXPECT_EQ(readCubin(back).target.name(), from) << target;
      EXPECT_TRUE(sameMachineCode(back, original));
    }
  }
}

TEST_F(Patch, KeepsTheNumberOfOlderPtx) {
  for (const std::string target : {"sm_100a", "sm_121a"}) {
    bench.succeed({"ptxas", "-arch", target, bench.ptx("trivial", "sm_80"), "-o", target});
  }
  EXPECT_TRUE(patchCubin(bench.bytes("sm_100a"), to("sm_121a")).image == bench.bytes("sm_121a"));
}

TEST_F(Patch, ChangesOneByteForThePublishedStepWhateverItsNeighboursHold) {
  for (const char* option : {"-O3", "-lineinfo", "-g"}) {
    Bytes image = bench.bytes(bench.cubin("trivial", "sm_100a", {option}));
    const PatchResult result = patchCubin(image, {Target::parse("sm_121a"), /*smByteOnly=*/true});
    image[0x31] = 121;
    EXPECT_TRUE(result.image == image) << option;
    EXPECT_EQ(result.changes.size(), 1u);
  }
}

TEST_F(Patch, DefinesWeakSymbolsAsAnotherElfReaderSeesThem) {
  const PatchResult result =
      patchCubin(build("sm_100a"), {.defineSymbols = {".nv.reservedSmem.offset0", "trivial"}});
  bench.write("out", asText(result.image));
  EXPECT_THAT(bench.succeed({"readelf", "-sW", "out"}),
              testing::ContainsRegex("OBJECT +GLOBAL +DEFAULT +ABS .nv.reservedSmem.offset0"));
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("INVALID_IMAGE"),
                                           HasSubstr("no undefined weak symbol trivial")));
}

TEST_F(Patch, ZeroesOrDropsRecordsAndKeepsTheRest) {
  const Bytes original = build("sm_121a", "resources");
  const auto sectionSize = [](const Bytes& image) {
    return CubinFile(image).section(".nv.info.shaped")->size;
  };
  const Bytes zeroed = patchCubin(original, {.zeroInfoRecords = {nv_info::kCtaPerCluster}}).image;
  const Bytes dropped = patchCubin(original, {.dropInfoRecords = {nv_info::kCtaPerCluster}}).image;
  EXPECT_EQ(sectionSize(zeroed), sectionSize(original));
  EXPECT_EQ(sectionSize(dropped), sectionSize(original) - 16);
  for (const Bytes& image : {zeroed, dropped}) {
    const KernelInfo kernel = readCubin(image).kernels.at(0);
    EXPECT_FALSE(kernel.requiredCluster);
    EXPECT_TRUE(kernel.requiredBlock);
    EXPECT_TRUE(sameMachineCode(image, original));
  }
  EXPECT_THAT(patchCubin(original, {.dropInfoRecords = {0x51}}).warnings,
              ElementsAre(HasSubstr("0x51")));
}

TEST_F(Patch, SetsACompatRecordThatExistsToAValueThatFits) {
  const Bytes image = build("sm_121a");
  EXPECT_EQ(readCubin(patchCubin(image, {.setCompat = {{0x09, 0}}}).image).target.name(), "sm_121");
  EXPECT_THROW(patchCubin(image, {.setCompat = {{0x09, 256}}}), InputError);
  EXPECT_THROW(patchCubin(image, {.setCompat = {{0x77, 1}}}), InputError);
}

TEST_F(Patch, MakesOfAMarkerWhatTheAssemblerMakesOfTheNewConstant) {
  for (const std::string target : {"sm_90a", "sm_121a"}) {
    const Bytes original = build(target);
    const PatchSteps steps{.marker = {{0x5ca1ab1e, 0x0ddba115}}};
    const Bytes marked = patchCubin(original, steps).image;
    bench.succeed({"sed", "-i", "s/5ca1ab1e/0ddba115/", bench.ptx("trivial", target)});
    bench.succeed({"ptxas", "-arch", target, "trivial." + target + ".ptx", "-o", "edited"});
    EXPECT_TRUE(sameMachineCode(marked, bench.bytes("edited")));
    EXPECT_EQ(machineCodeDifference(marked, original), ".text.trivial differs");
    EXPECT_TRUE(sameMachineCode(marked, original, steps));
    EXPECT_FALSE(sameMachineCode(original, original, steps));
    EXPECT_THROW(patchCubin(marked, steps), InputError);
  }
}

TEST_F(Patch, TellsForeignMachineCodeFromNative) {
  const Bytes native = build("sm_121a", "resources");
  EXPECT_TRUE(sameMachineCode(build("sm_120a", "resources"), native));
  EXPECT_FALSE(sameMachineCode(build("sm_100a", "resources"), native));
  EXPECT_FALSE(sameMachineCode(build("sm_121a"), native));

  Bytes otherTable = native;
  otherTable[CubinFile(native).section(".nv.constant3")->bytes.data() - native.data()] ^= 1;
  EXPECT_EQ(machineCodeDifference(otherTable, native), ".nv.constant3 differs");
  EXPECT_FALSE(sameMachineCode(patchCubin(native, {.parameterBase = 0x210}).image, native));
  EXPECT_FALSE(sameMachineCode(patchCubin(native, {.dropInfoRecords = {0x17}}).image, native));
  const PatchSteps noBarriers{.zeroInfoRecords = {nv_info::kNumBarriers}};
  EXPECT_FALSE(sameMachineCode(patchCubin(native, noBarriers).image, native, noBarriers));
}

TEST_F(Patch, WarnsWhereTheResultCannotWork) {
  EXPECT_THAT(patchCubin(build("sm_90a"), to("sm_121a")).warnings,
              ElementsAre(AllOf(HasSubstr("cannot work"), HasSubstr("0x210"), HasSubstr("0x380"))));
  EXPECT_THAT(patchCubin(build("sm_100a", "oversized"), to("sm_121a")).warnings,
              ElementsAre(HasSubstr("another generation"), HasSubstr("tcgen05")));
  EXPECT_THAT(patchCubin(build("sm_80"), to("sm_90a")).warnings, Contains(HasSubstr("no place")));
  EXPECT_THAT(patchCubin(build("sm_121a"), {.zeroInfoRecords = {0x1b, 0x1c}}).warnings,
              ElementsAre(HasSubstr("INVALID_IMAGE")));
  EXPECT_THAT(patchCubin(build("sm_120a"), to("sm_121a")).warnings, IsEmpty());
}

TEST_F(Patch, CommandListsEachChangeAndLeavesItsInput) {
  const std::string in = bench.cubin("trivial", "sm_100a");
  const Bytes before = bench.bytes(in);
  const ProcessResult result = bench.cts({"patch", in, "-o", "out", "--to", "sm_121a"});
  EXPECT_EQ(result.status.code, 0);
  // From CUDA 13.1, dropping a record of .nv.compat makes more than five.
  const auto listed = std::ranges::count(result.output, '\n') - 1;
  EXPECT_EQ(listed == 5, CubinFile(before).toolkitVersion() == 130) << result.output;
  EXPECT_THAT(result.output,
              AllOf(HasSubstr("0x000031..0x000031  64 -> 79  e_flags: SM number"),
                    HasSubstr("out: sm_121a, " + std::to_string(listed) + " changed byte ranges")));
  EXPECT_THAT(result.errors, HasSubstr("warning: the instructions are still those of sm_100a"));
  EXPECT_TRUE(bench.bytes(in) == before);
  EXPECT_TRUE(bench.bytes("out") == build("sm_121a"));
}

TEST_F(Patch, CommandTakesEveryEdit) {
  const std::string in = bench.cubin("trivial", "sm_100a");
  const ProcessResult result =
      bench.cts({"patch", in, "-o", "out", "--to", "121a", "--sm-byte-only", "--define-symbol",
                 ".nv.reservedSmem.offset0", "--zero-info", "0x1b,0x1c", "--drop-info", "0x36",
                 "--set-compat", "2=3", "--replace-constant", "0x5ca1ab1e=7"});
  const PatchSteps steps{.target = Target::parse("sm_121a"),
                         .smByteOnly = true,
                         .defineSymbols = {".nv.reservedSmem.offset0"},
                         .zeroInfoRecords = {0x1b, 0x1c},
                         .dropInfoRecords = {0x36},
                         .setCompat = {{2, 3}},
                         .marker = {{0x5ca1ab1e, 7}}};
  ASSERT_EQ(result.status.code, 0) << result.errors;
  EXPECT_TRUE(bench.bytes("out") == patchCubin(bench.bytes(in), steps).image);
}

TEST_F(Patch, CommandReplacesItsInputWholeOrNotAtAll) {
  const std::string in = bench.cubin("trivial", "sm_120a");
  const Bytes before = bench.bytes(in);
  EXPECT_EQ(
      bench.cts({"patch", in, "-o", in, "--to", "121a", "--set-compat", "0x77=1"}).status.code, 2);
  const ProcessResult diskFull =
      bench.run({"sh", "-c", "ulimit -f 1; exec \"$@\"", "sh", buildFolder() / "bin/gb10-cts",
                 "patch", in, "-o", in, "--to", "sm_121a"});
  EXPECT_EQ(diskFull.status.code, 2) << diskFull.errors;
  EXPECT_TRUE(bench.bytes(in) == before);
  EXPECT_EQ(bench.cts({"patch", in, "-o", in, "--to", "sm_121a"}).status.code, 0);
  EXPECT_TRUE(bench.bytes(in) == build("sm_121a"));
}

TEST_F(Patch, CommandNamesWhatIsWrongAndWritesNothing) {
  const std::string in = bench.cubin("trivial", "sm_120a");
  bench.write("cut", bench.read(in).substr(0, 999));
  using Mistake = std::pair<std::vector<std::string>, std::string>;
  for (auto [arguments, cause] :
       std::vector<Mistake>{{{in}, "give --to"},
                            {{in, "--to", "gb10"}, "--to: 'gb10' is not a target"},
                            {{in, "--sm-byte-only"}, "needs --to"},
                            {{in, "--drop-info", "0x100"}, "--drop-info: '0x100'"},
                            {{in, "--set-compat", "2"}, "--set-compat: '2'"},
                            {{"cut", "--to", "sm_121a"}, "cut: truncated"},
                            {{bench.fatbin("none"), "--drop-info", "1"}, "inspect --extract"},
                            {{bench.ptx("trivial", "sm_120a"), "--to", "sm_121a"}, ".target line"},
                            {{in, "--to", "sm_121a", "--from", "sm_120a"}, "this is one cubin"}}) {
    arguments.insert(arguments.begin(), {"patch", "-o", "out"});
    const ProcessResult result = bench.cts(arguments);
    EXPECT_EQ(result.status.code, 2) << cause;
    EXPECT_THAT(result.errors, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(bench.path("out")));
  }
}

}  // namespace
}  // namespace gb10
