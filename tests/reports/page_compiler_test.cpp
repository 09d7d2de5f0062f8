// What the page says of the compilers.

#include <regex>

#include <gmock/gmock.h>

#include "fixtures/toolchain/toolkit.h"
#include "reports/compiler_findings.h"
#include "reports/report_file.h"
#include "support/text.h"
#include "tests/common/runs.h"
#include "tests/common/sample.h"
#include "tests/reports/page_fixture.h"

namespace gb10 {
namespace {

std::vector<Miscompilation> findsOf(const Path& file) {
  return compilerFindingsOf(readReport(file)).value().miscompilations;
}

TEST_F(Page, ListsTheFindsOfASearchWithTheirPtxAndCallsAHangAHang) {
  const auto search = [&](const std::string& name, const std::string& script) {
    sandbox_.useStandIn(script);
    paste("gb10-cts run --suite compiler --filter '*Generated*' --programs 1 --report " + name +
          ".json");
    add(name, readReport(sandbox_.path(name + ".json")));
  };
  // The stand-in computes nothing, so every program is wrong.
  search("page", "");
  search("hang", "cuCtxSynchronize=702");
  EXPECT_EQ(schemaErrors(sandbox_.path("hang.json")), "");
  // As earlier releases wrote it.
  const std::string old =
      std::regex_replace(sandbox_.read("hang.json"),
                         std::regex(R"("outcome":"timeout","stage":"sync",("program"))"), "$1");
  ASSERT_NE(old, sandbox_.read("hang.json"));
  add("old", readReport(sandbox_.write("old.json", old)));
  expectInBrowser(R"js(
    holds(withText('.card', 'Toolkit').textContent, 'NEW: 1 kind of program gave a wrong result.');
    click(withText('.card a', '1 new find'));
    same([page().activeElement.textContent, all('#finds li').length], ['New finds', 1]);
    holds(text('#finds li'), 'It should give');
    holds(text('#finds li'), "The chip or this suite's model is the suspect.");
    frame.contentWindow.navigator.clipboard.writeText = async (program) => take(program);
    click(one('#finds details[open] .copy'));
    click(one('#finds h3 a'));
    holds(text('#list details[open]'), 'NEW ');
    for (const name of ['hang', 'old']) {
      await visit(`${name}.html`);
      holds(withText('.card', 'Toolkit').textContent, 'NEW: 1 kind of program hung on the GPU.');
      holds(text('#finds li'), 'No suspect is named');
      holds(text('#finds .source'), '.entry k0');
      click(one('#finds h3 a'));
      same(/wrong|miscompiled/i.exec(texts('.card, #finds li, #attention, #list').join()), null);
    })js");
  ASSERT_THAT(taken_, testing::ElementsAre(findsOf(sandbox_.path("page.json")).at(0).program));
  sandbox_.write("copied.ptx", taken_[0]);
  EXPECT_EQ(sandbox_.run({findToolkitProgram("ptxas"), "-arch=sm_121a", "copied.ptx"}).status.code,
            0);
}

TEST_F(Page, ListsAsManyNewFindsAsItAnnouncesAndKeepsTheirTextText) {
  Report report = sampleReport(1);
  report.probes["launch/Shape"].traits = {Trait::kTestsCompiler};
  makeFail(report.cases[0]);
  const std::string& hostile = kHostileText;
  report.cases[0].miscompilations = {
      {hostile, "", hostile, Suspect::kCompiler, 2, hostile, hostile, hostile, hostile},
      {.family = "mul24", .route = "nvrtc"},
      {.family = "no code for sad",
       .route = "ptxas",
       .outcome = Outcome::kTimeout,
       .stage = Stage::kCompile},
      {.family = "no code for sad",
       .route = "ptxas",
       .outcome = Outcome::kRefused,
       .stage = Stage::kCompile},
      {.family = "faults", .route = "jit", .outcome = Outcome::kFault, .stage = Stage::kSync},
      {.family = "since-withdrawn", .erratum = "since-withdrawn", .route = "ptxas"}};
  expectInBrowser(report, R"js(
    same([all('#finds li').length, text('.card a[href$=finds]')], [5, '5 new finds']);
    same(texts('#finds h3 + p').slice(1), [
      "1 program faulted on the GPU. This one went through the driver's compiler.",
      '1 program gave a wrong result. This one went through NVRTC.',
      '1 program got no code from the compiler. This one went through ptxas.',
      '1 program made the compiler hang. This one went through ptxas.']);
    holds(withText('#finds li', 'NVRTC').textContent, 'in CUDA C++');
    holds(text('#finds .source'), '<img src=x onerror=');
    same(all('img').length, 0);
    same(texts('#known .unmet dd'), Array(3).fill('Not known.'));
    click(one('#known a'));
    same(all('#list details[open]').length, 1);)js");
}

TEST_F(Page, SaysWhichLanguageMeetsAKnownFaultAndTheWayRound) {
  Report report = readReport(sourceFolder() / "reports/recorded/h200.json.gz");
  std::erase_if(report.cases, [](const CaseResult& result) {
    return result.erratum.empty() && result.probe != "Generated";
  });
  Report other = report;
  other.environment["toolkit"].set("target", "sm_110a");
  // Only a Blackwell can show this one.
  std::ranges::find(other.cases, "ErratumExample", &CaseResult::probe)->erratum =
      "ptxas-miscompiles-paired-product-and-sum";
  makeFail(*std::ranges::find(other.cases, "LoneInstruction", &CaseResult::probe));
  add("other", other);
  expectInBrowser(report, R"js(
    const card = withText('.card', 'Toolkit');
    same(card.querySelector('strong').textContent, 'Nothing new');
    holds(card.textContent, `${all('.met dl').filter((list) => list.children[1].querySelector('code')).length} from CUDA C++`);
    const answers = (id) => [...withText('.erratum', id).querySelectorAll('dd')].map((answer) => answer.firstChild.data);
    const [cuda, triton, wayRound] = answers('negation-in-three-way-max');
    holds(cuda, 'Meets it, for sm_90a. For -5 and 0 it gives 0, not 5. Seen on an H100');
    holds(triton, 'Seen on an H100, through torch.compile');
    holds(wayRound, 'PTXAS_OPTIONS=-O0');
    holds(answers('abs-of-nan-compared')[0], 'Seen on an H200');
    same(answers('abs-of-nan-compared')[1], 'Not known.');
    holds(answers('guarded-testp')[2], 'Branch round');
    same(answers('extends-unsigned-vmad'), Array(3).fill('Not known.'));
    holds(text('.met .source'), ' f(');
    same([/cannot/.test(texts('.reach').join()), one('#finds').hidden], [false, true]);
    click(withText('.erratum a', 'neg-of-least'));
    holds(text('#list .reach'), '(-x).to(tl.int32)');
    await visit('other.html');
    holds(answers('paired-product-and-sum')[0], 'and not run');
    holds(withText('.card', 'Toolkit').textContent, 'meets them here is not known');
    same(withText('.card', 'Toolkit').querySelector('strong').textContent, 'Not cleared');)js");
}

}  // namespace
}  // namespace gb10
