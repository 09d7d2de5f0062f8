#include "fixtures/toolchain/cache.h"

#include <array>

#include <gtest/gtest.h>

#include "support/parallel.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

TEST(Cache, SurvivesRacesDamageAndAnUnwritableFolder) {
  const Sandbox box;
  setenv("GB10_CTS_CACHE_DIR", box.path("cache").c_str(), 1);
  const std::string value(100000, 'v');
  parallelFor(64, [&](size_t index) {
    EXPECT_EQ(cached(std::to_string(index / 8), [&] { return value; }), value);
  });
  EXPECT_EQ(cached("0", [] { return "made again"; }), value);

  std::vector<Path> entries;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(box.path("cache"))) {
    if (entry.is_regular_file()) entries.push_back(entry.path());
  }
  ASSERT_EQ(entries.size(), 8);
  const std::string sound = readFile(entries[0]);
  for (size_t index = 0; index < entries.size(); ++index) {
    const std::array damaged = {sound.substr(0, 5000), sound, std::string(), sound + 'x'};
    writeFileAtomically(entries[index], damaged[index % damaged.size()]);
  }
  for (int key = 0; key < 8; ++key)
    EXPECT_EQ(cached(std::to_string(key), [] { return "new"; }), "new");

  setenv("GB10_CTS_CACHE_DIR", box.write("a file", "").c_str(), 1);
  EXPECT_EQ(cached("key", [] { return "value"; }), "value");
  setenv("GB10_CTS_CACHE_DIR", (buildFolder() / "cache").c_str(), 1);
}

}  // namespace
}  // namespace gb10
