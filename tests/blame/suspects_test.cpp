// The controls, on a stand-in whose kernel goes wrong under just one condition. ci/check-blame does
// the same with real kernels on a real GPU.

#include "tests/probe_file/fixture.h"

namespace gb10::probe_file {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Suspects : public ProbeFiles {
 protected:
  /// Of the one case, which must fail.
  CaseResult failureWith(const std::string& script, const Keys& keys = {}) {
    sandbox.useStandIn(script);
    ran = run(write(keys));
    EXPECT_EQ(ran.status.code, 1) << ran.output << ran.errors;
    EXPECT_EQ(schemaErrors(sandbox.path("report.json")), "");
    return readReport(sandbox.path("report.json")).cases.back();
  }

  ProcessResult ran;
};

struct Planted {
  const char* action;
  Suspect suspect;
  const char* evidence;
  /// What the README of its bundle says of --control, if there is one.
  const char* control = nullptr;
};

class EachSuspect : public Suspects, public testing::WithParamInterface<Planted> {};

TEST_P(EachSuspect, IsNamedWithWhatShowedItAndBundledWithItsControl) {
  const Planted& planted = GetParam();
  const CaseResult result = failureWith(std::string("block32=") + planted.action);
  ASSERT_TRUE(result.blame);
  EXPECT_EQ(result.blame->suspect, planted.suspect);
  EXPECT_THAT(ran.output,
              AllOf(HasSubstr("Suspect:  " + std::string(accusationOf(planted.suspect))),
                    HasSubstr(planted.evidence)));
  if (planted.control == nullptr) return;
  const ProcessResult made = shell(
      "gb10-cts bundle report.json --probe p.json --case user/File.Run/default -o b.tar.gz\n"
      "tar xf b.tar.gz; cd gb10-cts-bundle; cat README.md; ls data");
  EXPECT_THAT(made.output, AllOf(HasSubstr("tried, and ended with exit status 1"),
                                 HasSubstr("With --control it ended with exit status 0"),
                                 HasSubstr(planted.control), HasSubstr("captured-buffer0.bin")))
      << made.errors;
}

INSTANTIATE_TEST_SUITE_P(
    Planted, EachSuspect,
    testing::Values(Planted{"miscompiled", Suspect::kCompiler, "The way round is ptxas -O0",
                            "as ptxas -O0 assembles it"},
                    Planted{"bad_group", Suspect::kUnit,
                            "on the SMs 6, 7, it gave another answer than 23 of the 24",
                            "another group of SMs"},
                    Planted{"uninitialised", Suspect::kUninitialisedMemory,
                            "it was right with shared memory cleared", "clears shared memory"},
                    Planted{"scatter", Suspect::kNotRepeatable, "In 8 of 8 more runs"},
                    Planted{"flaky", Suspect::kNotRepeatable, "In 8 of 8 more runs"},
                    Planted{"wrong", Suspect::kKernel,
                            "on each of 24 groups of SMs, and without optimisation."},
                    Planted{"overrun", Suspect::kKernel, "a guard band is damaged"}),
    [](const auto& planted) { return planted.param.action; });

TEST_F(Suspects, NoneIsNamedWhereAControlCouldNotRun) {
  CaseResult result = failureWith("block32=wrong,cuDeviceGetDevResource=801");
  EXPECT_EQ(result.blame.value().suspect, std::nullopt);
  EXPECT_THAT(result.blame->evidence, HasSubstr("could not be tried on other SMs"));

  ASSERT_EQ(shell("nvcc -cubin -arch=sm_121 k.cu -o k.cubin").status.code, 0);
  result = failureWith("block32=miscompiled", {{"source", R"("k.cubin")"}});
  EXPECT_EQ(result.blame.value().suspect, std::nullopt);
  EXPECT_THAT(result.blame->evidence, HasSubstr("there is no PTX of it"));

  EXPECT_FALSE(failureWith("block33=fault", {{"launch", R"({"block": 33})"}}).blame);
  EXPECT_THAT(sandbox.read("report.json"), HasSubstr(R"("suspect":null)"));
}

TEST_F(Suspects, PtxIsFoundInACubinAndBesideItInAFatbin) {
  write({});
  ASSERT_EQ(shell("nvcc -cubin -lineinfo -arch=sm_121 k.cu -o k.cubin\n"
                  "nvcc -fatbin -arch=sm_121 k.cu -o k.fatbin")
                .status.code,
            0);
  for (const char* const source : {R"("k.cubin")", R"("k.fatbin")"})
    EXPECT_EQ(failureWith("block32=miscompiled", {{"source", source}}).blame.value().suspect,
              Suspect::kCompiler);
}

TEST_F(Suspects, FiniteValuesAreAllThatAFileNeedsToExpect) {
  const Keys finite = {
      {"arguments", R"([{"name": "out", "type": "f32", "count": 32, "expect": "finite"}])"}};
  sandbox.useStandIn("block32=wrong");
  EXPECT_EQ(run(write(finite)).status.code, 0) << reason();
  EXPECT_EQ(run(write(finite), {"--sabotage"}).status.code, 0) << reason();
  EXPECT_THAT(failureWith("block32=idle", finite).reason,
              HasSubstr("32 of 32 are not finite. The first is element 0: poison"));
  expectMistake(buffer(R"("count": 32, "expect": "finite")"), "every integer is finite");
}

}  // namespace
}  // namespace gb10::probe_file
