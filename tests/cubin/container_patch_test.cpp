// `patch` on fatbins and host libraries.

#include <gmock/gmock.h>

#include "fixtures/cubin/fields.h"
#include "fixtures/cubin/image.h"
#include "tests/common/toolkit_sandbox.h"

namespace gb10 {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class ContainerPatch : public testing::Test {
 protected:
  /// `resources` for Hopper, for the target, and as PTX.
  std::string fatbin(const std::string& target, const std::string& mode) const {
    const std::string name = target + '.' + mode + ".fatbin";
    bench.write("k.cubin", bench.read(bench.cubin("resources", target)));
    bench.succeed({"fatbinary", "-64", "--create=" + name, "--compress-all",
                   "--compress-mode=" + mode,
                   "--image3=kind=elf,sm=90a,file=" + bench.cubin("resources", "sm_90a"),
                   "--image3=kind=elf,sm=" + target.substr(3) + ",file=k.cubin",
                   "--image3=kind=ptx,sm=120a,file=" + bench.ptx("resources", "sm_120a")});
    return name;
  }

  ProcessResult patch(const std::string& file, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"patch", file, "-o", "out", "--to", "sm_121a"});
    return bench.cts(more);
  }

  std::vector<std::string> imagesOnGb10(const std::string& file) const {
    return imagesOf(bench.inspect({file, "--for", "sm_121"}));
  }

  void expectRefused(const ProcessResult& result, const std::string& cause) const {
    EXPECT_EQ(result.status.code, 2);
    EXPECT_THAT(result.errors, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(bench.path("out")));
  }

  ToolkitSandbox bench;
};

TEST_F(ContainerPatch, GivesWhatTheToolkitBuildsForTheTarget) {
  ASSERT_EQ(patch(fatbin("sm_120a", "none")).status.code, 0);
  EXPECT_TRUE(bench.bytes("out") == bench.bytes(fatbin("sm_121a", "none")));
}

TEST_F(ContainerPatch, ChangesNothingInALibraryButTheRefusedImages) {
  const Bytes native = bench.bytes(bench.cubin("resources", "sm_121a"));
  for (const std::string mode : {"none", "speed", "size"}) {
    const ProcessResult result = patch(bench.library("lib.so", {fatbin("sm_120a", mode)}));
    ASSERT_EQ(result.status.code, 0) << mode << result.errors;
    EXPECT_THAT(result.output, AllOf(HasSubstr("Known:"), HasSubstr("Not known:")));
    EXPECT_THAT(imagesOnGb10("out"), ElementsAre("cubin sm_90a refused", "cubin sm_121a loads",
                                                 "ptx compute_120a refused"));
    Bytes expected = bench.bytes("lib.so");
    const Bytes patched = bench.bytes("out");
    const GpuImage image = findImages(patched).images.at(1);
    EXPECT_TRUE(unpack(image) == native) << mode;
    std::ranges::copy(image.entry, &expected.at(offsetIn(patched, image.entry)));
    EXPECT_TRUE(patched == expected) << mode;
    EXPECT_EQ(bench.run({"test", "-x", "out"}).status.code, 0);
  }
}

TEST_F(ContainerPatch, CuobjdumpReadsTheResult) {
  if (!bench.has("cuobjdump")) GTEST_SKIP() << "cuobjdump is not in PATH";
  for (const std::string mode : {"speed", "size"}) {
    ASSERT_EQ(patch(bench.library("lib.so", {fatbin("sm_120a", mode)})).status.code, 0);
    bench.succeed({"cuobjdump", "--extract-elf", "all", "out"});
    EXPECT_TRUE(bench.bytes("out.2.sm_121a.cubin") ==
                bench.bytes(bench.cubin("resources", "sm_121a")));
  }
}

/// With a cubin that no setting of zstd packs as tightly once it is patched.
class TightFatbin : public ContainerPatch {
 protected:
  TightFatbin() {
    // A second copy costs next to nothing while it equals the first.
    const std::string cubin = bench.read(bench.cubin("trivial", "sm_120a"));
    bench.write("tight.cubin", cubin + cubin);
    bench.succeed({"fatbinary", "-64", "--create=tight.fatbin", "--compress-all",
                   "--compress-mode=size", "--image3=kind=elf,sm=120a,file=tight.cubin",
                   "--image3=kind=ptx,sm=120a,file=trivial.sm_120a.ptx"});
    bench.write("two.fatbin", bench.read("tight.fatbin") + bench.read("tight.fatbin"));
  }

  /// Holds both fatbins as nvcc's code does. Its `main` writes out what the records point to.
  void link(const std::string& name, std::vector<std::string> options) const {
    bench.write("records.s", R"(.section .note.GNU-stack,""
      .section .nv_fatbin,"a"; .balign 8; 1: .incbin "tight.fatbin"; 2: .incbin "tight.fatbin"
      .section .nvFatBinSegment,"aw"; .balign 8; .globl records; .hidden records
      records: .quad 0x1466243b1, 1b, 0, 0x1466243b1, 2b, 0
    )");
    bench.write("main.cpp", R"(#include <cstdio>
      #include <initializer_list>
      extern "C" { extern const long* records[]; }
      char zeroed[1 << 20];
      int main() try { throw 0; } catch (int) {
        for (const int at : {1, 4}) std::fwrite(records[at], 1, 16 + records[at][1], stdout);
      })");
    options.insert(options.begin(), {"c++", "records.s", "main.cpp", "-o", name});
    bench.succeed(options);
  }
};

TEST_F(TightFatbin, IsRefusedUnlessItMayGrow) {
  expectRefused(patch("two.fatbin"), "does not fit");
  EXPECT_THAT(patch("two.fatbin", {"--grow"}).output, HasSubstr("It has grown by"));
  const Bytes grown = bench.bytes("out");
  const Bytes before = bench.bytes("two.fatbin");
  const std::vector<GpuImage> images = findImages(grown).images;
  ASSERT_EQ(images.size(), 4u);
  EXPECT_EQ(readCubin(unpack(images[2])).target.name(), "sm_121a");
  EXPECT_TRUE(std::ranges::equal(images[3].entry, findImages(before).images[3].entry));
}

TEST_F(TightFatbin, AProgramOrLibraryThatHasGrownRunsAndFindsTheNewCode) {
  ASSERT_EQ(patch("two.fatbin", {"--grow"}).status.code, 0);
  const std::string expected = bench.read("out");
  for (const std::string kind : {"-pie", "-no-pie", "-shared"}) {
    link("linked", {"-fPIC", kind});
    ASSERT_EQ(patch("linked", {"--grow"}).status.code, 0) << kind;
    if (kind == "-shared") bench.succeed({"c++", "./out", "-o", "user"});
    EXPECT_TRUE(bench.succeed({kind == "-shared" ? "./user" : "./out"}) == expected) << kind;
    EXPECT_THAT(imagesOnGb10("out"), testing::Contains("cubin sm_121a loads").Times(2));
  }
}

TEST_F(TightFatbin, CannotGrowWhereNoRecordPointsToIt) {
  expectRefused(patch(bench.library("lib.so", {"tight.fatbin"}), {"--grow"}), "cannot be moved");
  expectRefused(patch("library.o", {"--grow"}), "linked file");
  expectRefused(patch(bench.object("data.o", ".data", {"tight.fatbin"}), {"--grow"}),
                "lie outside");
}

TEST_F(ContainerPatch, LeavesAModuleThatHasItsOwnCodeForTheDevice) {
  bench.library("lib.so", {bench.module({"served"}, {"sm_120a", "sm_121a"}),
                           bench.module({"lost"}, {"sm_120a"})});
  EXPECT_THAT(patch("lib.so").output, HasSubstr("1 cubin with 1 kernel relabelled"));
  EXPECT_THAT(imagesOnGb10("out"),
              ElementsAre("cubin sm_120a refused", "cubin sm_121a loads", "cubin sm_121a loads"));

  const std::string loads = bench.module({"k"}, {"sm_90", "sm_120"});
  EXPECT_THAT(patch(loads).output, HasSubstr("unchanged"));
  EXPECT_TRUE(bench.bytes("out") == bench.bytes(loads));
}

TEST_F(ContainerPatch, LeavesCodeWhosePtxWorksUnlessAGuardHasEmptiedIt) {
  const std::string guarded = sourceFolder() / "tests/cubin/data/guarded.cu";
  bench.write("k.cu", "__global__ void k(int* out) { out[threadIdx.x] = 7; }");
  for (const auto& [source, target, isChanged] :
       {std::tuple<std::string, std::string, bool>{"k.cu", "sm_90", false},
        {"k.cu", "sm_120a", false},
        {guarded, "sm_120a", true}}) {
    bench.succeed({"nvcc", "-fatbin", "-arch=" + target, source, "-o", "k.fatbin"});
    EXPECT_EQ(patch("k.fatbin").status.code, 0);
    EXPECT_EQ(bench.bytes("out") != bench.bytes("k.fatbin"), isChanged) << source << ' ' << target;
  }
}

TEST_F(ContainerPatch, NeverPutsAnotherGenerationsCodeInPlaceOfItsInput) {
  for (const bool isCubin : {true, false}) {
    const std::string file =
        isCubin ? bench.cubin("trivial", "sm_90") : bench.module({"k"}, {"sm_90"});
    const Bytes before = bench.bytes(file);
    std::vector<std::string> command = {"patch", file, "-o", file, "--to", "sm_121a"};
    if (!isCubin) command.insert(command.end(), {"--from", "sm_90"});
    expectRefused(bench.cts(command), "is an input");
    EXPECT_TRUE(bench.bytes(file) == before);
  }
}

TEST_F(ContainerPatch, TakesAnotherGenerationOnlyIfItIsNamed) {
  expectRefused(patch(bench.module({"alone"}, {"sm_90"})), "only sm_90. Rebuild it");
  const std::string several = bench.module({"k"}, {"sm_90", "sm_100a"});
  expectRefused(patch(several), "only sm_90, sm_100a");
  expectRefused(patch(several, {"--from", "sm_80"}), "no sm_80 cubin");
  EXPECT_THAT(patch(several, {"--from", "sm_90"}).errors, HasSubstr("warning"));
  EXPECT_THAT(imagesOnGb10("out"), ElementsAre("cubin sm_121a loads", "cubin sm_100a refused"));
}

TEST_F(ContainerPatch, RefusesWhatHasNoMachineCode) {
  bench.succeed({"fatbinary", "-64", "--create=ptx.fatbin",
                 "--image3=kind=ptx,sm=120a,file=" + bench.ptx("trivial", "sm_120a")});
  expectRefused(patch("ptx.fatbin"), "PTX and LTO IR cannot be retargeted");
  expectRefused(patch("/bin/sh"), "no CUDA code");
}

}  // namespace
}  // namespace gb10
