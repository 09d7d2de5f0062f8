// How a reader gets about in the page.

#include "reports/report_file.h"
#include "tests/common/sample.h"
#include "tests/reports/page_fixture.h"

namespace gb10 {
namespace {

TEST_F(Page, KeepsThePlaceInItsAddress) {
  expectInBrowser(reportWithEveryChart(), R"js(
    const view = () => [one('#search').value, one('#results').value, texts('#scopes button'), text('#found'),
      all('#list details[open] summary').map((summary) => summary.childNodes[1].data)];
    const isInSight = (element) => {
      const {top} = element.getBoundingClientRect();
      return top > -1 && top < frame.height;
    };
    const start = ['', '', [], '579 cases', []];
    same(view(), start);
    type('clu'); type('cluster=1');
    const searched = ['cluster=1', '', [], '64 cases', []];
    same(view(), searched);
    choose('works');
    click(all('#list summary')[2]);
    const opened = ['cluster=1', 'works', [], '63 cases', ['launch/Shape.Run/n35']];
    same(view(), opened);
    click(one('.group a'));
    const failure = view();
    same(failure.slice(0, 2), ['', 'fail']);
    await travel(-1); same(view(), opened);
    same(page().activeElement === one('.group a'), true);
    await travel(-1); same(view(), searched);
    await travel(-1); same(view(), start);
    await travel(3); same(view(), failure);
    same(page().activeElement === one('#list summary'), true);
    await travel(-1);
    await reload();
    same(view(), opened);
    same(isInSight(one('.group a')), true);
    click(withText('nav a', 'Environment'));
    same([view(), page().activeElement.textContent], [opened, 'Environment']);
    await visit(frame.contentWindow.location.href);
    same(view(), opened);

    await visit('page.html#case=launch/Shape.Run/n400');
    same(view(), ['', '', [], '579 cases', ['launch/Shape.Run/n400']]);
    same(isInSight(one('#list details[open]')), true);
    click(one('#earlier')); click(one('#more'));
    same(all('#list details').length, 150);
    frame.contentWindow.location.hash = '#suite=retarget';
    await next(frame.contentWindow, 'hashchange');
    same(view().slice(2, 4), [['Suite: retarget ×'], '1 case']);
    click(one('#scopes button'));
    same(view(), start);)js");
}

TEST_F(Page, GoesBackToWhereTheReaderWas) {
  Report report = reportWithEveryChart();
  for (size_t index = 100; index < 130; ++index) {
    report.cases[index].verdict = Verdict::kUnsupported;
    report.cases[index].reason = "Cause " + std::to_string(index);
  }
  report.cases[200].verdict = Verdict::kKnownIssue;
  expectInBrowser(report, R"js(
    const sight = async (selector) => {
      await drawn();
      return [Math.round(one(selector).getBoundingClientRect().top), one('#search').value, all('#list details').length,
        all('details[open]').length, all('#unsupported li').length];
    };
    const scroll = (pixels) => frame.contentWindow.scrollBy(0, pixels);
    const go = (title) => withText('nav a', title).click();

    one('#unsupported button').click();
    go('Known faults');
    same((await sight('#known'))[0], 0);
    one('#known summary').click();
    scroll(130);
    const known = await sight('#known');
    same([known[0], ...known.slice(3)], [-130, 1, 30]);
    one('#known a').click();
    await travel(-1); same(await sight('#known'), known);
    await reload(); same(await sight('#known'), known);

    go('Launch shapes');
    await drawn();
    scroll(90);
    const launch = await sight('#launch');
    one('#launch .cell').click();
    await reload();
    await travel(-1); same(await sight('#launch'), launch);
    await travel(-1); same(await sight('#known'), known);

    go('Cases');
    searchFor('cluster=2');
    one('#more').click();
    for (const index of [3, 55]) all('#list summary')[index].click();
    scroll(400);
    const first = await sight('#cases');
    same(first.slice(1, 3), ['cluster=2', 64]);
    searchFor('cluster=2 block=64');
    const second = await sight('#cases');
    searchFor('retarget');
    await travel(-1); same(await sight('#cases'), second);
    await travel(-1); same(await sight('#cases'), first);
    await reload(); same(await sight('#cases'), first);

    // Without leaving the field: words that found something stay behind, and a slip does not.
    for (const words of ['n1', 'n12', 'n12x', 'n12', 'n123', 'r', 'retarget']) type(words);
    await travel(-1); same(one('#search').value, 'n123');
    await travel(-1); same(await sight('#cases'), first);

    await visit('page.html#known');
    same((await sight('#known'))[0], 0);
    scroll(60);
    go('Environment');
    await travel(-1); same((await sight('#known'))[0], -60);)js");
}

TEST_F(Page, FindsAPastedInstructionWhateverItsOperands) {
  Report report = sampleReport(1);
  for (const char* const ptx : {"cp.async.wait_group 0;", "bar.sync 1;", "add.s32", "mul.f32",
                                "setp.lt.s32", "ld.global.v2.f32", "bra.uni", "retarget.x"}) {
    report.cases.push_back(
        sampleCase("warp", "Lone", "n" + std::to_string(report.cases.size()), {{"rank", 2}}));
    report.cases.back().records.set("ptx", ptx);
  }
  expectInBrowser(report, R"js(
    const lines = {
      n1: ['cp.async.wait_group 3;', 'cp.async.wait_group 3', '\tcp.async.wait_group \t0x1f; // all but 31',
           'asm volatile("cp.async.wait_group %0;\\n" :: "n"(N) : "memory");', '"cp.async.wait_group 7;\\n\\t"',
           'cp.async.wait_group N;', 'cp.async.wait_group 3 rank=2'],
      n2: ['bar.sync 15, 128;', '@!%p1 bar.sync 0b11U', '$L__BB0_2: @p bar.sync 017;', 'bar.sync\t$0;'],
      n3: ['add.s32 %r1, %r2, -1;', 'add.s32 r1,r2,-0x80000000', 'add.s32 -7', '{ .reg .b32 t; add.s32 t, 1, (2 + 3); }',
           '/* sum */ add.s32 _, a, WARP_SZ'],
      n4: ['mul.f32 %f1, %f2, 0f3F800000;', 'mul.f32 0f3F800000', 'mul.f32 0dBFF0000000000000', 'mul.f32 -1.5e-3',
           'mul.f32 d, .5, 2.0'],
      n5: ['setp.lt.s32 p|q, a, 5;', 'setp.lt.s32 %p1|%p2, %r1, 0', 'setp.lt.s32 !p'],
      n6: ['ld.global.v2.f32 {%f1, %f2}, [%rd1+-8];', 'ld.global.v2.f32 { a, b }, [ table + 16 ]', 'ld.global.v2.f32 [64]'],
      n7: ['bra.uni $L__BB0_3;', '@%p2 bra $L__BB0_7;', 'bra.uni DONE;'],
    };
    const find = (words) => {
      type(words);
      return [words, all('#list summary').map((summary) => summary.childNodes[1].data.split('/').at(-1))];
    };
    for (const [name, pasted] of Object.entries(lines)) {
      for (const line of pasted) same(find(line), [line, [name]]);
    }
    for (const line of ['cp.async.wait_group 3 rank=3', 'bar.sync unheard', 'ret;', 'nanosleep.u32 100;'])
      same(find(line), [line, []]);)js");
}

TEST_F(Page, FindsWholeValuesCommonNamesAndPtx) {
  Report report = sampleReport(0);
  const auto add = [&](const std::string& suite, const std::string& probe, const std::string& name,
                       const Fields& params) {
    report.cases.push_back(sampleCase(suite, probe, name, params));
  };
  add("launch", "Shape", "one", {{"cluster", 1}, {"block", 32}});
  add("launch", "Shape", "flat", {{"cluster", Dim3{1, 2, 1}}, {"block", 32}});
  add("launch", "Shape", "sixteen", {{"cluster", 16}, {"max_cluster", 1}});
  add("toolchain", "Instruction", "assembled", {{"feature", "mma.sync.mxf4nvf4.ue4m3"}});
  add("toolchain", "Instruction", "copy", {{"feature", "cp.async.bulk.tensor.gather4.to_cta"}});
  add("mma", "ExactProduct", "ran", {{"op", "m16n8k64_mxf4nvf4_f32_e2m1_e2m1_ue4m3_vec4"}});
  report.cases.back().records.set("ptx",
                                  "mma.sync.aligned.m16n8k64.row.col.kind::mxf4nvf4.block_scale."
                                  "scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3");
  add("warp", "Ldmatrix", "plain", {{"form", "m8n8.x4.b16"}});
  add("warp", "Ldmatrix", "transposed", {{"form", "m8n8.x4.trans.b16"}});
  add("convert", "FromF32", "narrowed", {{"cvt", "rn.bf16.f32"}});
  describeProbes(report);
  expectInBrowser(report, R"js(
    const find = (words) => {
      type(words);
      return all('#list summary').map((summary) => summary.childNodes[1].data.split('/').at(-1));
    };
    same(find('cluster=1'), ['one']);
    same(find('cluster=1x2, block=32'), ['flat']);
    same(find('cluster=1 block=3'), []);
    same(find('SIXT launch/shape'), ['sixteen']);
    same(find('NVFP4'), ['assembled', 'ran']);
    holds(text('#remark'), 'mxf4nvf4');
    same(find('fp8'), []);
    same(find('mma.sync.aligned.m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3'),
         ['assembled', 'ran']);
    same(find('@%p1 ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r1, %r2, %r3, %r4}, [%rd1];'), ['plain']);
    same(find('cvt.rn.bf16.f32 d, a;'), ['narrowed']);
    same(text('#remark'), '');
    same(find('cp.async.bulk.tensor.2d.shared::cluster.global.tile::gather4'), ['copy']);
    holds(text('#remark'), 'closest');
    same(find('wgmma.fence.sync.aligned'), []);)js");
}

TEST_F(Page, FindsTheCasesThatRanAnInstructionWithoutSpellingIt) {
  Report report = sampleReport(0);
  for (const char* probe :
       {"TensorLoad", "TensorStore", "TensorMulticast", "BulkLoad", "MbarrierPhases"}) {
    report.cases.push_back(sampleCase("tma", probe, probe, {{"rank", 2}}));
  }
  report.cases.push_back(sampleCase("warp", "CpAsync", "CpAsync", {}));
  report.cases.push_back(
      sampleCase("toolchain", "Instruction", "assembled", {{"feature", "cp.async.bulk.tensor"}}));
  // What today's probes declare, from the plan of a run that stops at once.
  Sandbox box;
  box.cts({"run", "--suite", "tma", "--suite", "warp", "--report", "plan.json"});
  report.probes = readReport(box.path("plan.json")).probes;
  expectInBrowser(report, R"js(
    const find = (words) => {
      type(words);
      return all('#list summary').map((summary) => summary.childNodes[1].data.split('/').at(-1))
          .filter((name) => name !== 'assembled').sort();
    };
    const load = 'cp.async.bulk.tensor.2d.shared::cta.global.tile.mbarrier::complete_tx::bytes';
    same(find(`${load} [%r1], [%rd1, {%r2, %r3}], [%r4];`), ['TensorLoad']);
    same(find(`${load} rank=3`), []);
    same(find(`${load.replace('::cta', '::cluster')}.multicast::cluster`), ['TensorMulticast']);
    same(find('cp.async.bulk.tensor.2d.global.shared::cta.bulk_group'), ['TensorStore']);
    same(find('cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes'), ['BulkLoad']);
    same(find('cp.async.cg.shared.global'), ['CpAsync']);
    same(find('mbarrier.arrive'), ['MbarrierPhases']);
    same(find('cp.async.bulk.prefetch.L2.global'), []);
    same(find('cp.async.bulk.tensor'), ['TensorLoad', 'TensorMulticast', 'TensorStore']);
    same(text('#found'), '4 cases');
    holds(text('#remark'), 'run this kind');)js");
}

TEST_F(Page, ServesTheKeyboardAndCopiesCommands) {
  expectInBrowser(reportWithEveryChart(), R"js(
    click(one('.group a'));
    same(page().activeElement === one('#list summary'), true);
    same(all('.cell').filter((cell) => cell.tabIndex === 0).length, all('.map, .suites').length);
    one('#launch [tabindex="0"]').focus();
    holds(page().activeElement.title, 'cluster: 1; threads in a block: 64\n1 case: failed');
    press('ArrowRight'); press('ArrowDown');
    holds(page().activeElement.title, 'cluster: 2; threads in a block: 96');
    click(page().activeElement);
    holds(page().activeElement.textContent, 'launch/Shape.Run/n66');

    const copy = async (writeText) => {
      frame.contentWindow.navigator.clipboard.writeText = writeText;
      click(one('#list .copy'));
      await settled();
      return text('#list .copy');
    };
    let copied;
    same(await copy(async (line) => copied = line), 'Copied');
    same(copied, "gb10-cts run --filter 'launch/Shape.Run/n66' --seed 1 --report gb10-cts-replay.json");
    page().execCommand = () => false;
    same(await copy(() => Promise.reject()), 'Press Ctrl+C');
    same(page().getSelection().toString(), copied);)js");
}

}  // namespace
}  // namespace gb10
