#include <cstring>

#include <gmock/gmock.h>

#include "fixtures/cubin/fields.h"
#include "fixtures/cubin/image.h"
#include "tests/common/toolkit_sandbox.h"

namespace gb10 {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// The first entry's fields in a fatbin.
constexpr size_t kKind = 0x10;
constexpr size_t kHeaderBytes = 0x14;
constexpr size_t kPaddedBytes = 0x18;
constexpr size_t kCompressedBytes = 0x20;
constexpr size_t kUncompressedBytes = 0x48;

template <class Integer>
std::string with(std::string file, size_t offset, Integer value) {
  std::memcpy(&file.at(offset), &value, sizeof value);
  return file;
}

class BadInput : public testing::Test {
 protected:
  /// Runs with 100 MB of memory, so that a reader which trusts a size field fails.
  void expectFileRefused(const std::string& name, const std::string& cause) const {
    // qemu-user takes 200 MB more for itself.
    const std::string kilobytes = std::getenv("QEMU_LD_PREFIX") != nullptr ? "300000" : "100000";
    const ProcessResult result =
        bench.run({"sh", "-c", "ulimit -d " + kilobytes + "; exec \"$@\"", "sh",
                   buildFolder() / "bin/gb10-cts", "inspect", name, "--kernels", "--json"});
    EXPECT_EQ(result.status.code, 2) << cause;
    EXPECT_THAT(result.errors, AllOf(HasSubstr(name), HasSubstr(cause)));
    EXPECT_EQ(result.output, "");
  }

  void expectRefused(const std::string& contents, const std::string& cause) const {
    bench.write("given.bin", contents);
    expectFileRefused("given.bin", cause);
  }

  ToolkitSandbox bench;
};

TEST_F(BadInput, NotCuda) {
  expectFileRefused("absent", "No such file");
  expectFileRefused(bench.path(""), "no CUDA code");
  expectFileRefused("/bin/sh", "no CUDA code");
  expectRefused("", "empty");
  expectRefused("__global__ void k() {}", "not CUDA code");
  expectRefused("PK\3\4", "zip");
  expectRefused("!<arch>\n", "no CUDA code");
  expectRefused("!<thin>\n", "thin archive");
}

TEST_F(BadInput, DamagedCubin) {
  const std::string cubin = bench.read(bench.cubin("trivial", "sm_121a"));
  const size_t symbolTableSize = field<uint64_t>(asBytes(cubin), 0x28) + 3 * 64 + 0x20;
  expectRefused(cubin.substr(0, 40), "truncated");
  expectRefused(cubin.substr(0, cubin.size() - 1), "truncated");
  expectRefused(with(cubin, 0x04, uint8_t{1}), "64-bit");
  expectRefused(with(cubin, 0x08, uint8_t{9}), "ABI version 9");
  expectRefused(with(cubin, 0x28, UINT64_MAX - 8), "section table");
  expectRefused(with(cubin, symbolTableSize, UINT64_MAX), "a section needs");
}

TEST_F(BadInput, SectionsThatAllCoverTheWholeFile) {
  std::string cubin = bench.read(bench.cubin("trivial", "sm_121a"));
  const auto table = field<uint64_t>(asBytes(cubin), 0x28);
  for (size_t section = 4; section < field<uint16_t>(asBytes(cubin), 0x3c); ++section) {
    cubin = with(cubin, table + section * 64 + 0x18, uint64_t{0});
    cubin = with(cubin, table + section * 64 + 0x20, uint64_t{cubin.size()});
  }
  expectRefused(cubin, "overlap");
}

TEST_F(BadInput, DamagedFatbin) {
  for (const char* mode : {"speed", "size"}) {
    const std::string fatbin = bench.read(bench.fatbin(mode));
    const auto size = field<uint64_t>(asBytes(fatbin), kUncompressedBytes);
    expectRefused(fatbin + "junk after the end", "where a fatbin should start");
    expectRefused(with(fatbin, 4, uint16_t{2}), "version 2");
    expectRefused(with(fatbin, 8, UINT64_MAX), "truncated");
    expectRefused(with(fatbin, kHeaderBytes, uint32_t{0}), "header's size");
    expectRefused(with(fatbin, kPaddedBytes, UINT64_MAX - 63), "truncated");
    expectRefused(with(fatbin, kCompressedBytes, UINT32_MAX), "truncated");
    expectRefused(with(fatbin, kCompressedBytes, uint32_t{99}), "damaged");
    expectRefused(with(fatbin, kUncompressedBytes, size + 1), "its header says");
    expectRefused(with(fatbin, kUncompressedBytes, uint64_t{1} << 40), "limit of 512 MiB");
    expectRefused(with(fatbin, kUncompressedBytes, uint64_t{200} << 20), "limit of 1000 to 1");
  }
}

TEST_F(BadInput, AnEntryOfAnUnknownKindIsCountedAndSkipped) {
  bench.write("new.fatbin", with(bench.read(bench.fatbin("none")), kKind, uint16_t{0x80}));
  const JsonReader found = bench.inspect({"new.fatbin"});
  EXPECT_EQ(found.at("unknown_entries").integer(), 1);
  EXPECT_THAT(imagesOf(found), testing::ElementsAre("cubin sm_120f", "ptx compute_100a"));
}

TEST_F(BadInput, EveryTruncationOfAContainer) {
  const std::string fatbin = bench.fatbin("size");
  bench.succeed({"ar", "rc", "lib.a", bench.object("host.o", ".nv_fatbin", {fatbin})});
  for (const std::string& name : {fatbin, std::string("host.o"), std::string("lib.a")}) {
    const Bytes whole = bench.bytes(name);
    for (size_t size = 0; size < whole.size(); ++size) {
      ASSERT_THROW(findImages(ByteView(whole).first(size)), InputError) << name << ' ' << size;
    }
  }
}

TEST_F(BadInput, ADamagedMemberIsNamed) {
  bench.write("cut.fatbin", bench.read(bench.fatbin("none")).substr(0, 500));
  bench.succeed({"ar", "rc", "lib.a", bench.object("cut.o", ".nv_fatbin", {"cut.fatbin"})});
  expectFileRefused("lib.a", "member cut.o: truncated");
}

TEST_F(BadInput, DamagedPtx) {
  const std::string start = ".version 9.0\n.target sm_121\n";
  expectRefused(".version nine", "line 1: it must start with a version");
  expectRefused(".version 9.0\n.entry k() {}", "line 2: a target");
  expectRefused(".version 9.0\n.target sm_1x", "'sm_1x' is not a target");
  expectRefused(start + ".entry k(.param .u64 a,", "line 3: truncated");
  expectRefused(start + ".entry k() {\n ret;", "line 4: truncated");
  expectRefused(start + ".entry k(.param .b8 a[70000]) {}", "limit of 64 KiB");
  expectRefused(start + ".shared .b8 a[4000000000][4000000000];", "limit of 4 GiB");
}

}  // namespace
}  // namespace gb10
