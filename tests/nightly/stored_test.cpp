// Histories that earlier releases wrote on their stand-in drivers, less the nights' pages. Each
// ends with a regression that is still open.

#include <gmock/gmock.h>

#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

/// The parameter is the option of `cp` by which the history came to this machine.
class StoredHistory : public testing::TestWithParam<const char*> {
 protected:
  void unpack(const std::string& release) {
    const Path archive =
        sourceFolder() / "tests/nightly/stored" / ("history-" + release + ".tar.gz");
    ASSERT_EQ(box_.run({"sh", "-ec", "mkdir old; tar -xf \"$0\" -C old; cp $1 old/nights nights",
                        archive, GetParam()})
                  .status.code,
              0);
  }

  ProcessResult night(const std::string& script, const std::string& filter) {
    box_.useStandIn(script);
    return box_.cts({"nightly", "--history", "nights", "--keep", "1", "--", "--filter", filter});
  }

  std::string shell(const std::string& script) const {
    return box_.run({"sh", "-c", script}).output;
  }

  Sandbox box_;
};

TEST_P(StoredHistory, OfTheFirstReleaseCarriesOn) {
  unpack("0.1.0");
  const std::string filter = "retarget/ForeignImage.Run/kernelBaseline_*";
  for (int again = 0; again < 2; ++again)
    EXPECT_THAT(night("block32=wrong", filter).output,
                HasSubstr("observed, ok at compare -> observed, wrong_output"));
  night("", filter);
  EXPECT_EQ(shell("cut -f3 nights/history.tsv"), "good\ngood\nfail\nfail\nfail\ngood\n");
  EXPECT_EQ(shell("ls -d nights/*Z"), shell("echo nights/$(readlink nights/last-good)"));
}

TEST_P(StoredHistory, OfTheSecondReleaseCarriesOn) {
  unpack("0.2.0");
  const std::string filter = "health/Bandwidth*:health/Clock.*";
  EXPECT_THAT(night("clock=2450,memory=210", filter).output,
              HasSubstr("read_gb_s: 240 GB/s -> 210 GB/s"));
  EXPECT_THAT(night("clock=2450,memory=240", filter).output, HasSubstr("The results are equal"));
  EXPECT_EQ(shell("cut -f3 nights/history.tsv"), "good\ngood\nbusy\nfail\nfail\ngood\n");
  EXPECT_EQ(shell("ls -d nights/*Z"), shell("echo nights/$(readlink nights/last-good)"));
  EXPECT_THAT(box_.read("nights/speeds.html"), HasSubstr("6 nights"));
}

INSTANTIATE_TEST_SUITE_P(Copied, StoredHistory, testing::Values("-a", "-rL"));

}  // namespace
}  // namespace gb10
