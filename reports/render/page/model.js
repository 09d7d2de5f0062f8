// The data that reports/render/html_data.cpp wrote, and the ways to group it.

const data = JSON.parse(document.getElementById('data').textContent);
const {texts} = data;

if (data.sabotage) {
  Object.assign(SHADES[SHADE.works],
      {meaning: 'planted error caught', detail: 'An error was planted on purpose, and the check caught it.'});
}

const probes = new Map(data.probes);
const compilerErrata = new Map(data.compilerErrata.map((erratum) => [erratum.id, erratum]));

// The members of the lists are indexes into the texts. Evidence alternates labels and values.
const cases = data.cases.map((row) => {
  const [shade, id, probe, feature, verdict, capability, reason, gist, ending, erratum, instruction, replay, params,
    evidence] = row;
  return {
    shade, replay, params, evidence, names: [id, probe, feature, verdict], id: texts[id], probe: texts[probe],
    verdict: texts[verdict], capability: texts[capability], reason: texts[reason], gist: texts[gist],
    ending: texts[ending], erratum: texts[erratum], instruction: texts[instruction],
  };
});

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const largestFirst = (groups) => [...groups].sort(([, a], [, b]) => b.length - a.length);
const casesByShade = groupBy(cases, (item) => item.shade);
const casesByProbe = groupBy(cases, (item) => item.probe);
const casesThatAre = (name) => casesByShade.get(SHADE[name]) ?? [];

const suiteOf = ({probe}) => probe.slice(0, probe.indexOf('/'));
const suiteTitleOf = ({probe}) => probes.get(probe)?.suite_title ?? '';
const replayOf = ({replay, id}) => replay.map((index) => texts[index]).join(id);
const worstShadeOf = (items) => items.reduce((worst, item) => Math.max(worst, item.shade), 0);

const worryOf = ({shade}) => (shade >= SHADE.known_issue ? shade : 0);
const worstFirst = (items) => [...items].sort((a, b) => worryOf(b) - worryOf(a));

function evidenceOf({evidence}) {
  const pairs = [];
  for (let i = 0; i < evidence.length; i += 2) pairs.push([texts[evidence[i]], texts[evidence[i + 1]]]);
  return pairs;
}

// Why a case has no result, without the details that differ between cases of one cause.
const causeOf = ({gist}) => shortened(gist, 300) || 'No reason was recorded.';

// The parameters on which all the cases agree, which often point at the cause.
function sharedParams(items) {
  return items.reduce((shared, item) => shared.filter((index) => item.params.includes(index)), items[0].params);
}
