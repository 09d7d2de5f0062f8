// The records of .nv.compat that newer toolkits write for some targets alone. The cubins are this
// toolkit's, made to name another; ci/check-toolkit holds the same edits to real ones.

#include <gmock/gmock.h>

#include "fixtures/cubin/container_patch.h"
#include "fixtures/cubin/editor.h"
#include "fixtures/cubin/fatbin_entry.h"
#include "fixtures/cubin/fields.h"
#include "fixtures/cubin/image.h"
#include "tests/common/toolkit_sandbox.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

class CompatRecords : public testing::Test {
 protected:
  /// For sm_100a every toolkit writes both records.
  Bytes builtBy(unsigned toolkit) const {
    constexpr size_t kVersionInNote = 28;
    Editor editor(bench.bytes(bench.cubin("resources", "sm_100a")));
    editor.writeNumber(
        CubinFile(editor.image()).section(".note.nv.cuinfo")->bytes.subspan(kVersionInNote, 4),
        toolkit, "");
    return std::move(editor).finish().image;
  }

  static Bytes retargeted(const Bytes& image, const std::string& target) {
    return patchCubin(image, {.target = Target::parse(target)}).image;
  }

  static std::string optionalRecords(const Bytes& image) {
    const CubinFile file(image);
    return std::string(file.compatValue(0x05).empty() ? "" : "5") +
           (file.compatValue(0x07).empty() ? "" : "7");
  }

  ToolkitSandbox bench;
};

TEST_F(CompatRecords, AreThoseThatTheToolkitWritesForTheTarget) {
  for (const auto& [toolkit, target, records] : {std::tuple{130, "sm_121a", "57"},
                                                 {131, "sm_121a", "7"},
                                                 {132, "sm_100f", "7"},
                                                 {133, "sm_120a", "7"},
                                                 {133, "sm_121a", ""},
                                                 {134, "sm_103a", ""}}) {
    EXPECT_EQ(optionalRecords(retargeted(builtBy(toolkit), target)), records)
        << toolkit << ' ' << target;
  }
}

TEST_F(CompatRecords, GoAndComeBackWithoutHarmToTheOtherSections) {
  const Bytes original = builtBy(134);
  const Bytes there = retargeted(original, "sm_121a");
  const Bytes unmoved = retargeted(builtBy(130), "sm_121a");
  const CubinFile file(there);
  const CubinFile expected(unmoved);
  for (const ElfSection& section : expected.elf().sections) {
    if (section.name == ".nv.compat" || section.name == ".note.nv.cuinfo") continue;
    EXPECT_EQ(asText(file.section(section.name)->bytes), asText(section.bytes)) << section.name;
  }
  EXPECT_TRUE(retargeted(there, "sm_100a") == original);
}

TEST_F(CompatRecords, TheCopyInAFatbinsHeaderFollows) {
  const auto expectCopy = [](const Bytes& fatbin) {
    const GpuImage image = findImages(fatbin).images.at(0);
    const uint32_t pair = field<EntryHeader>(image.entry, 0).optionsOffset;
    const ByteView copy = slice(image.entry, field<uint32_t>(image.entry, pair) + 1,
                                field<uint32_t>(image.entry, pair + 4), "the copy");
    const Bytes cubin = unpack(image);
    EXPECT_EQ(asText(copy), asText(CubinFile(cubin).section(".nv.compat")->bytes));
  };
  const auto pack = [&](const Bytes& cubin, const std::string& target) {
    bench.write("k.cubin", asText(cubin));
    bench.succeed({"fatbinary", "-64", "--create=k.fatbin",
                   "--image3=kind=elf,sm=" + target + ",file=k.cubin"});
    return bench.bytes("k.fatbin");
  };
  const Target sm100a = Target::parse("sm_100a");
  const Target sm121a = Target::parse("sm_121a");
  const Bytes longer = pack(builtBy(134), "100a");
  const Bytes shortened = retargetContainer(longer, {.to = sm121a, .from = sm100a}).file;
  expectCopy(shortened);
  EXPECT_EQ(shortened.size(), longer.size());

  const Bytes shorter = pack(retargeted(builtBy(134), "sm_121a"), "121a");
  EXPECT_THAT([&] { retargetContainer(shorter, {.to = sm100a, .from = sm121a}); },
              testing::ThrowsMessage<InputError>(HasSubstr("--grow")));
  EXPECT_TRUE(retargetContainer(shorter, {.to = sm100a, .from = sm121a, .mayGrow = true}).file ==
              longer);
}

}  // namespace
}  // namespace gb10
