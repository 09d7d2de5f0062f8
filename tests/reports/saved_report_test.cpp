#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "support/error.h"
#include "support/text.h"
#include "tests/common/sample.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

std::string asUtf16(std::string_view ascii, bool littleEndian) {
  std::string wide = littleEndian ? "\xFF\xFE" : "\xFE\xFF";
  for (const char letter : ascii)
    wide += littleEndian ? std::string{letter, '\0'} : std::string{'\0', letter};
  return wide;
}

class SavedReport : public testing::Test {
 protected:
  SavedReport() {
    Report report = sampleReport(3);
    makeFail(report.cases[1]);
    json_ = reportToJson(report);
    sandbox_.write("good.json", json_);
  }

  void expectRefused(const std::string& cause) {
    const std::vector<std::vector<std::string>> commands = {
        {"render", "bad.json", "-o", "out"},
        {"diff", "good.json", "bad.json"},
        {"bundle", "bad.json", "--case", "x", "-o", "out"},
        {"propose-golden", "bad.json", "-o", "out"}};
    for (const std::vector<std::string>& command : commands) {
      const ProcessResult result = sandbox_.cts(command);
      EXPECT_EQ(result.status.code, 2) << command[0] << ' ' << cause;
      EXPECT_THAT(result.errors, testing::AllOf(HasSubstr("bad.json"), HasSubstr(cause)));
      EXPECT_FALSE(std::filesystem::exists(sandbox_.path("out")));
    }
  }

  void expectRefused(const std::string& text, const std::string& cause) {
    sandbox_.write("bad.json", text);
    expectRefused(cause);
  }

  Sandbox sandbox_;
  std::string json_;
};

TEST_F(SavedReport, ReadsAsTheOriginalFromAnEditorOrWindows) {
  const std::string original = reportToJson(readReport(sandbox_.path("good.json")));
  const std::string crlf = replaced(json_, "\n", "\r\n");
  for (const std::string& saved :
       {crlf, "\xEF\xBB\xBF" + crlf, asUtf16(crlf, true), asUtf16(crlf, false),
        "// from the lab\n" + json_ + "\n\n", replaced(json_, "\n", ""),
        replaced(json_, "/", "\\/"), replaced(json_, "1500.0", "1500"),
        replaced(json_, R"("receipts":0)", R"("receipts":0.0)")}) {
    EXPECT_EQ(reportToJson(readReport(sandbox_.write("saved.json", saved))), original);
  }
}

TEST_F(SavedReport, ReadsGzippedAndFromAPipe) {
  const std::string program = buildFolder() / "bin/gb10-cts";
  const ProcessResult ran =
      sandbox_.run({"bash", "-c", R"(gzip -k good.json && "$0" diff good.json.gz <(cat good.json) &&
      gzip -c good.json | "$0" diff /dev/stdin good.json)",
                    program});
  EXPECT_EQ(ran.status.code, 0) << ran.errors;
  EXPECT_EQ(ran.output, "The results are equal: 3 cases.\nThe results are equal: 3 cases.\n");
  const std::string packed = sandbox_.read("good.json.gz");
  expectRefused(packed.substr(0, packed.size() - 4), "unexpected end of file");
}

TEST_F(SavedReport, IsRefusedIfDamaged) {
  expectRefused("No such file");
  expectRefused("", "empty");
  expectRefused(json_.substr(0, json_.size() / 2), "ends too soon");
  expectRefused(json_ + json_, "expected end of input");
  expectRefused(json_ + std::string(1, '\0') + "more", "zero byte");
  expectRefused(replaced(json_, "Run/n2", "Run/n0"), "twice");
  expectRefused(replaced(json_, "Sample GPU", ""), "environment.device");
  expectRefused(replaced(json_, R"("receipts":0)", R"("receipts":0.5)"), "a whole number");
  expectRefused(replaced(json_, "wrong_output", "sideways"), "cases[1].outcome");
  expectRefused(replaced(json_, R"("receipts":0)", R"("receipts":7)"), "cases[0].receipts");
  expectRefused(replaced(json_, R"("shard_index":1)", R"("shard_index":2)"), "shard_index");
  expectRefused(replaced(json_, R"("verdict":"fail")", R"("verdict":"pass")"), "verdict");
}

TEST_F(SavedReport, IsNeverTakenForWholeWhenCutShort) {
  for (size_t size = 1; size + 2 < json_.size(); size += 13) {
    EXPECT_THAT([&] { readReport(sandbox_.write("cut.json", json_.substr(0, size))); },
                testing::ThrowsMessage<InputError>(HasSubstr("ends too soon")));
  }
}

TEST_F(SavedReport, IsRefusedIfForeignOrNewer) {
  expectRefused(R"({"tests": 3, "testsuites": []})", "not a gb10-cts report");
  expectRefused("[1, 2]", "not a gb10-cts report");
  expectRefused("<?xml version=\"1.0\"?>", "not valid JSON");
  expectRefused(replaced(json_, R"("name":"gb10-cts")", R"("name":"other")"),
                "not a gb10-cts report");
  expectRefused(R"({"schema_version": 2, "results": []})", "schema_version is 2");
}

TEST_F(SavedReport, IsRefusedPastALimit) {
  expectRefused(std::string(100'000, '['), "limit of 32 levels");
  std::filesystem::resize_file(sandbox_.path("bad.json"), kMaxReportBytes + 1);
  expectRefused("the limit is " + std::to_string(kMaxReportBytes));

  std::string fields = R"("params":{)";
  for (int i = 0; i < 5000; ++i) fields += "\"p" + std::to_string(i) + "\":0,";
  expectRefused(replaced(json_, R"("params":{)", fields), "the limit is 4096");

  std::string values = "0";
  while (values.size() < 32'000'000) values += ',' + values;
  EXPECT_THAT(sandbox_.cts({"render", sandbox_.write("many.json", '[' + values + ']')}).errors,
              HasSubstr("limit of 16000000 values"));

  // A small file whose cases all refer to one large text.
  sandbox_.write("small.json", replaced(reportToJson(sampleReport(600)), "cuCtxSynchronize",
                                        std::string(1 << 20, 'x')));
  EXPECT_THAT(sandbox_.cts({"render", "small.json"}).errors, HasSubstr("refer to more than"));
}

TEST(StoredReport, GetsItsCausesAndHasItsAdviceSetApart) {
  Report old = sampleReport(0);
  const auto add = [&](const char* suite, Verdict verdict, const char* reason) -> CaseResult& {
    CaseResult& result =
        old.cases.emplace_back(sampleCase(suite, "Any", std::to_string(old.cases.size())));
    result.isUsers = false;
    result.verdict = verdict;
    result.reason = reason;
    return result;
  };
  add("user", Verdict::kFail,
      "Wrong. If so, 3. Replay the case, and file its bundle if it fails again.");
  add("launch", Verdict::kFail, "It fails only because the run is strict: it was refused.");
  add("health", Verdict::kFail, "The output is right. Slow. Look at the clock first. Hot.")
      .healthNotes = {"Slow. Look at the clock first.", "Hot."};
  add("math", Verdict::kKnownIssue, "Erratum cos: It is off. Seen on: H100.").erratum = "cos";
  add("mma", Verdict::kUnsupported,
      "It needs sm_120f, and the compiler refuses it for sm_90a: Feature 'a'");
  add("tma", Verdict::kUnsupported, "It faults. It is launched only with --exploratory.");
  old.stopReason = "The run stopped: it was interrupted. Go on with --resume.";
  const Sandbox box;
  const Report read =
      readReport(box.write("old.json", replaced(reportToJson(old), "stop_advice", "other")));

  std::vector<std::string> told;
  for (const CaseResult& result : read.cases)
    told.push_back(std::string(nameOf(result.cause.value())) + '|' + result.gist + '|' +
                   join(result.advice, " "));
  EXPECT_THAT(told, testing::ElementsAre(
                        "unexpected||Replay the case, and file its bundle if it fails again.",
                        "strict||", "speed||Look at the clock first.", "erratum|It is off.|",
                        "not_offered|It needs sm_120f, and the compiler refuses it for sm_90a.|",
                        "needs_exploratory||"));
  EXPECT_TRUE(read.cases[0].isUsers);
  EXPECT_EQ(read.cases[0].reason, "Wrong. If so, 3.");
  EXPECT_EQ(read.cases[2].reason, "The output is right. Slow. Hot.");
  EXPECT_EQ(read.stopAdvice, "Go on with --resume.");
}

TEST(StoredReport, OfTheFirstReleaseOpensWholeAndComparesWithTodays) {
  const Path stored = sourceFolder() / "tests/reports/stored/version-1.json.gz";
  const Report report = readReport(stored);
  EXPECT_EQ(report.cases.size(), 18294);
  EXPECT_EQ(report.count(Verdict::kPass), 16821);
  EXPECT_EQ(report.count(Verdict::kObserved), 87);
  EXPECT_EQ(report.count(Verdict::kUnsupported), 1386);
  std::map<std::string_view, size_t> causes;
  for (const CaseResult& result : report.cases) {
    ASSERT_EQ(result.cause.has_value(), result.verdict != Verdict::kPass) << result.id;
    if (result.cause) ++causes[nameOf(*result.cause)];
  }
  EXPECT_EQ(causes["unexpected"] + causes["not_firm"], 87);
  EXPECT_TRUE(report.probes.at("launch/Identity").has(Trait::kLaunchChart));
  EXPECT_EQ(report.probes.at("mma/ExactProduct").suiteTitle, "Tensor cores");

  const Sandbox box;
  for (const char* const output : {"page.html", "issue.md", "junit.xml"})
    EXPECT_EQ(box.cts({"render", stored, "-o", output}).status.code, 0) << output;
  const ProcessResult diff =
      box.cts({"diff", stored, sourceFolder() / "reports/recorded/h200.json.gz"});
  EXPECT_EQ(diff.status.code, 0) << diff.output << diff.errors;
}

}  // namespace
}  // namespace gb10
