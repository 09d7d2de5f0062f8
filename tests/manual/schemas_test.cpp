// The schemas are the only description of what --json prints, so each is held to its command.

#include <gmock/gmock.h>

#include "support/json_reader.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

class JsonOutput : public testing::Test {
 protected:
  JsonOutput() { box_.useStandIn(); }

  void expectToFitItsSchema(std::vector<std::string> command) {
    const std::string schema = command.front() + ".schema.json";
    command.emplace_back("--json");
    const ProcessResult ran = box_.cts(command);
    ASSERT_THAT(ran.output, testing::StartsWith("{")) << ran.errors;
    EXPECT_EQ(schemaErrors(box_.write("output.json", ran.output), schema), "");
    const std::string text = readFile(sourceFolder() / "reports/schema" / schema);
    const JsonReader output = JsonReader::parse(ran.output, "output");
    for (const auto& [field, value] : output.members())
      EXPECT_NE(text.find('"' + field + "\":"), text.npos) << schema << " lacks " << field;
  }

  /// Leaves good.json, and bad.json in which one case fails.
  void runTwice() {
    ASSERT_EQ(box_.cts(baselineRun()).status.code, 0);
    std::filesystem::rename(box_.path("report.json"), box_.path("good.json"));
    box_.useStandIn("block33=wrong");
    ASSERT_EQ(box_.cts(baselineRun()).status.code, 1);
    std::filesystem::rename(box_.path("report.json"), box_.path("bad.json"));
  }

  Sandbox box_;
};

TEST_F(JsonOutput, OfDiffAndFleet) {
  ASSERT_NO_FATAL_FAILURE(runTwice());
  const Path recorded = sourceFolder() / "reports/recorded/h200.json.gz";
  expectToFitItsSchema({"diff", "good.json", "bad.json"});
  expectToFitItsSchema({"diff", recorded, recorded});
  expectToFitItsSchema({"fleet", "good.json", "bad.json", "absent.json", recorded});
}

TEST_F(JsonOutput, OfInspect) {
  const Path library = buildFolder() / "lib/libgb10cts_ssm.so";
  expectToFitItsSchema({"inspect", library});
  expectToFitItsSchema({"inspect", library, "--for", "sm_121", "--kernels"});
  expectToFitItsSchema({"inspect", sourceFolder() / "examples", "--for", "sm_75"});
}

TEST_F(JsonOutput, OfDoctor) {
  expectToFitItsSchema({"doctor"});
  box_.options.environment["CUDA_VISIBLE_DEVICES"] = "7";
  expectToFitItsSchema({"doctor"});
}

TEST_F(JsonOutput, OfExplainAndTargets) {
  const Path log = sourceFolder() / "tests/targets/pastes/docker_log.txt";
  expectToFitItsSchema({"explain", "Xid 79"});
  expectToFitItsSchema({"explain", log});
  expectToFitItsSchema({"targets", "cvt.e2m1x2.f32"});
  expectToFitItsSchema({"targets", log});
}

TEST_F(JsonOutput, OfBench) { expectToFitItsSchema({"bench", "--shape", "8x3"}); }

}  // namespace
}  // namespace gb10
