#include <algorithm>

#include <gmock/gmock.h>

#include "fixtures/toolchain/toolkit.h"
#include "support/text.h"
#include "tests/common/toolkit_sandbox.h"

namespace gb10 {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

class Inspect : public testing::Test {
 protected:
  std::vector<std::string> images(const std::vector<std::string>& arguments) const {
    return imagesOf(bench.inspect(arguments));
  }

  ToolkitSandbox bench;
  const std::vector<std::string> inFatbin{"cubin sm_90a", "cubin sm_120f", "ptx compute_100a"};
};

TEST_F(Inspect, UnpacksEachCodecToTheBytesThatWentIn) {
  for (const auto& [mode, codec] :
       {std::pair{"none", "none"}, {"speed", "lz4"}, {"size", "zstd"}}) {
    const std::string file = bench.fatbin(mode);
    const JsonReader found = bench.inspect({file, "--extract", "out", "--kernels"});
    EXPECT_EQ(imagesOf(found), inFatbin);
    for (const JsonReader& image : found.at("images").items()) {
      EXPECT_EQ(image.at("compression").text(), codec);
      EXPECT_EQ(image.at("kernels").items().at(0).at("name").text(), "trivial");
    }
    EXPECT_TRUE(bench.read("out/" + file + ".1.sm_120f.cubin") ==
                bench.read("trivial.sm_120f.cubin"));
    bench.succeed({"ptxas", "-arch", "sm_100a", "out/" + file + ".2.compute_100a.ptx"});
  }
}

TEST_F(Inspect, ReadsTheFatbinOfCuda12) {
  if (!cuda12Sample("")) GTEST_SKIP() << "GB10_CTS_SAMPLES_DIR is not set";
  const JsonReader found = bench.inspect({*cuda12Sample("k.fatbin"), "--kernels"});
  for (const JsonReader& image : found.at("images").items()) {
    EXPECT_EQ(image.at("kernels").items().at(0).at("name").text(), "k");
  }
}

TEST_F(Inspect, FindsFatbinsInObjectsLibrariesAndArchives) {
  const std::string fatbin = bench.fatbin("size");
  bench.object("one.o", ".nv_fatbin", {fatbin});
  bench.object("two_with_a_long_name.o", "__nv_relfatbin", {fatbin, fatbin});
  bench.write("odd.txt", "odd");
  bench.succeed({"c++", "-shared", "one.o", "two_with_a_long_name.o", "-o", "lib.so"});
  bench.succeed({"ar", "rc", "lib.a", "odd.txt", "one.o", "two_with_a_long_name.o"});

  EXPECT_EQ(images({"one.o"}), inFatbin);
  EXPECT_EQ(images({"lib.so"}), inFatbin);
  const JsonReader archive = bench.inspect({"lib.a"});
  EXPECT_EQ(archive.at("modules").integer(), 3);
  const std::vector<JsonReader> found = archive.at("images").items();
  ASSERT_EQ(found.size(), 9u);
  EXPECT_FALSE(found.front().at("relocatable").boolean());
  EXPECT_TRUE(found.back().at("relocatable").boolean());
  EXPECT_EQ(found.back().at("member").text(), "two_with_a_long_name.o");
}

TEST_F(Inspect, ReadsHostFilesOfBothProcessors) {
  if (!bench.has("clang")) GTEST_SKIP() << "clang is not in PATH";
  for (const std::string processor : {"aarch64", "x86_64"}) {
    bench.object("host.o", ".nv_fatbin", {bench.fatbin("speed")},
                 {"clang", "--target=" + processor + "-linux-gnu"});
    EXPECT_EQ(images({"host.o"}), inFatbin);
  }
}

TEST_F(Inspect, ReadsWhatNvccBuilds) {
  bench.write("k.cu", "__global__ void k(int* out) { *out = 1; }\nint main() { k<<<1, 1>>>(0); }");
  bench.succeed({"nvcc", "-gencode", "arch=compute_121a,code=[sm_121a,compute_121a]", "k.cu",
                 "--no-device-link", "-o", "program"});
  EXPECT_THAT(images({"program", "--for", "sm_121"}),
              UnorderedElementsAre("cubin sm_121a loads", "ptx compute_121a loads"));

  bench.succeed({"nvcc", "-gencode", "arch=compute_121,code=lto_121", "-dc", "-fatbin", "k.cu"});
  EXPECT_THAT(images({"k.fatbin", "--for", "sm_121", "--kernels"}),
              ElementsAre("lto lto_121 refused"));
}

TEST_F(Inspect, SaysWhatLoadsOnAGb10) {
  for (const auto& [target, cubinLoads, ptxLoads] : {std::tuple{"sm_90", false, true},
                                                     {"sm_90a", false, false},
                                                     {"sm_100f", false, false},
                                                     {"sm_120", true, true},
                                                     {"sm_120f", true, true},
                                                     {"sm_120a", false, false},
                                                     {"sm_121", true, true},
                                                     {"sm_121a", true, true}}) {
    const auto status = [&](const std::string& file) {
      return bench.cts({"inspect", file, "--for", "sm_121"}).status.code;
    };
    EXPECT_EQ(status(bench.cubin("trivial", target)), cubinLoads ? 0 : 1) << target;
    EXPECT_EQ(status(bench.ptx("trivial", target)), ptxLoads ? 0 : 1) << target;
  }
  EXPECT_THAT(bench.cts({"inspect", "trivial.sm_120a.cubin", "--for", "12.1"}).output,
              AllOf(HasSubstr("12.0 exactly"), HasSubstr("arch=compute_121a,code=sm_121a")));
  EXPECT_THAT(bench.cts({"inspect", "trivial.sm_90.ptx", "--for", "sm_121a"}).output,
              HasSubstr("a driver that knows PTX ISA 8.8"));
}

TEST_F(Inspect, CountsTheModulesThatWouldFail) {
  const std::string mixed = bench.fatbin("size");
  bench.succeed({"fatbinary", "-64", "--create=hopper.fatbin",
                 "--image3=kind=elf,sm=90a,file=trivial.sm_90a.cubin"});
  bench.object("both.o", ".nv_fatbin", {mixed, "hopper.fatbin"});
  EXPECT_THAT(images({"both.o", "--for", "sm_121"}),
              ElementsAre("cubin sm_90a refused", "cubin sm_120f loads", "ptx compute_100a refused",
                          "cubin sm_90a refused"));
  const ProcessResult result = bench.cts({"inspect", "both.o", "--for", "sm_121"});
  EXPECT_EQ(result.status.code, 0);
  EXPECT_THAT(result.output, AllOf(HasSubstr("1 of 2 modules"), HasSubstr("no kernel image")));
}

TEST_F(Inspect, FlagsKernelsPastTheDevicesLimits) {
  bench.cts({"patch", bench.cubin("oversized", "sm_100a"), "-o", "big.cubin", "--to", "sm_121a"});
  bench.succeed({"fatbinary", "-64", "--create=big.fatbin",
                 "--image3=kind=elf,sm=121a,file=big.cubin",
                 "--image3=kind=elf,sm=100a,file=oversized.sm_100a.cubin"});
  for (const std::string& file : {std::string("big.fatbin"), bench.ptx("oversized", "sm_100a")}) {
    EXPECT_THAT(bench.cts({"inspect", file, "--for", "sm_121"}).output,
                AllOf(HasSubstr("101380 of them static; the limit is 101376"),
                      HasSubstr("cluster has 16 blocks"), HasSubstr("uses tcgen05")));
    EXPECT_THAT(bench.cts({"inspect", file, "--for", "sm_100"}).output,
                Not(testing::AnyOf(HasSubstr("shared memory"), HasSubstr("tcgen05"))));
  }
  const JsonReader image = bench.inspect({"big.cubin", "--for", "121"}).at("images").items().at(0);
  EXPECT_EQ(image.at("past_limits").items().at(0).at("kernel").text(), "bigTile");
}

TEST_F(Inspect, FlagsARelabelledKernelThatReadsItsParametersElsewhere) {
  const std::string hopper = bench.cubin("trivial", "sm_90a");
  bench.cts({"patch", hopper, "-o", "relabelled", "--to", "sm_121a"});
  EXPECT_THAT(bench.cts({"inspect", "relabelled", "--for", "sm_121"}).output, HasSubstr("0x210"));
  EXPECT_THAT(bench.cts({"inspect", hopper, "--for", "sm_121"}).output, Not(HasSubstr("0x210")));
}

TEST_F(Inspect, ListsKernelsOnlyOnRequest) {
  const std::string file = bench.cubin("resources", "sm_121a");
  EXPECT_THAT(bench.cts({"inspect", file}).output, Not(HasSubstr("shaped")));
  EXPECT_THAT(bench.cts({"inspect", file, "--kernels"}).output,
              AllOf(HasSubstr("shaped: parameters (1@0 8@8 20@16 4@36)"),
                    HasSubstr("400 B static shared memory, cluster 2x3x1, block 64x2x1")));
  EXPECT_THAT(bench.cts({"inspect", bench.cubin("multicast", "sm_121a"), "--kernels"}).output,
              HasSubstr("imports __cuda_syscall_cp_async_bulk_multicast"));
}

TEST_F(Inspect, ReadsPtxAsEditorsSaveIt) {
  const std::string plain = bench.read(bench.ptx("resources", "sm_121a"));
  std::string windows = "\xEF\xBB\xBF";
  std::string wide = "\xFF\xFE";
  for (const char letter : plain) {
    windows += letter == '\n' ? "\r\n" : std::string(1, letter);
    wide += {letter, '\0'};
  }
  std::string oldMac = plain;
  std::ranges::replace(oldMac, '\n', '\r');
  for (const std::string& text : {windows, wide, oldMac, plain + '\0'}) {
    bench.write("saved", text);
    EXPECT_THAT(bench.cts({"inspect", "saved", "--kernels"}).output,
                AllOf(HasSubstr("compute_121a"), HasSubstr("wide: parameters (8@0 5000@8)")));
  }
}

TEST_F(Inspect, PrintsOddNamesSafely) {
  std::string image = bench.read(bench.cubin("trivial", "sm_121a"));
  for (size_t at; (at = image.find("trivial")) != std::string::npos;)
    image.replace(at, 2, "\x1b\xff");
  bench.write("odd.cubin", image);
  EXPECT_THAT(bench.cts({"inspect", "odd.cubin", "--kernels"}).output, Not(HasSubstr("\x1b")));
  EXPECT_THAT(images({"odd.cubin", "--kernels"}), ElementsAre("cubin sm_121a"));
}

TEST_F(Inspect, ExtractsWhatCuobjdumpDoesFromTheToolkitsLibraries) {
  if (!bench.has("cuobjdump")) GTEST_SKIP() << "cuobjdump is not in PATH";
  const auto takeHashes = [&](const Path& folder) {
    std::vector<std::string> hashes;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      if (file.path().extension() != ".cubin") continue;
      hashes.push_back(sha256(MappedFile(file.path()).bytes()));
      std::filesystem::remove(file.path());
    }
    std::ranges::sort(hashes);
    return hashes;
  };
  const Path library = findInToolkit("lib64/libcudadevrt.a");
  if (!std::filesystem::exists(library)) GTEST_SKIP() << library << " is not installed";
  bench.succeed({"cuobjdump", "--extract-elf", "all", library});
  bench.inspect({library, "--extract", "ours"});
  const std::vector<std::string> theirs = takeHashes(bench.path(""));
  EXPECT_GT(theirs.size(), 1u);
  EXPECT_EQ(takeHashes(bench.path("ours")), theirs);
}

}  // namespace
}  // namespace gb10
