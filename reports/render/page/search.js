// Which cases a query finds. Every word must match, and "quoted words" count as one.

// What people call a thing, and how PTX spells it.
const OTHER_NAMES = new Map(Object.entries({
  nvfp4: ['mxf4nvf4'], mxfp4: ['mxf4'], mxfp6: ['mxf8f6f4'], mxfp8: ['mxf8f6f4'], fp4: ['e2m1'],
  fp6: ['e2m3', 'e3m2'], fp8: ['e4m3', 'e5m2'], fp16: ['f16'], int8: ['s8', 'u8'], tma: ['cp.async.bulk'],
  dsmem: ['distributed shared memory'],
}));

const isInstruction = (word) => /^[a-z]\w*(\.[\w:]+)+$/.test(word);
const escapedForRegExp = (word) => word.replace(/[^\w\s]/g, '\\$&');
let lowerTexts;

// Tells whether a case has a text that passes the test. Thousands of cases share a text, so each is tested once.
function hasText(test) {
  lowerTexts ??= texts.map((text) => text.toLowerCase());
  const passes = lowerTexts.map(test);
  const isFound = (index) => passes[index];
  return ({names, params, evidence}) =>
    names.some(isFound) || params.some(isFound) || evidence.some((index, place) => place % 2 && passes[index]);
}

function matcherOf(word) {
  if (/^\w+=./.test(word)) {
    const whole = new RegExp(`(^|[\\s,])${escapedForRegExp(word)}($|[\\s,;])`);
    return hasText((text) => whole.test(text));
  }
  // "e4m3" is FP8, but "ue4m3" is not.
  const others = OTHER_NAMES.has(word) &&
      new RegExp(`(^|[^a-z])(${OTHER_NAMES.get(word).map(escapedForRegExp).join('|')})`);
  const hasWord = hasText((text) => text.includes(word) || (others && others.test(text)));
  if (!isInstruction(word)) return hasWord;
  const essence = (instruction) => instruction.replace(UNNAMED_QUALIFIERS, '');
  const wanted = essence(word);
  const onlyAssembles = ({probe}) => probes.get(probe)?.traits?.includes('instruction_chart');
  return (item) => hasWord(item) || (!onlyAssembles(item) && essence(item.instruction) === wanted);
}

function wordsOf(query) {
  return [...query.matchAll(/"([^"]+)"|[^\s"]+/g)]
      .map(([word, quoted]) => quoted ?? word.replace(/[,;]$/, '')).filter(Boolean);
}

const withAll = (items, words) => words.reduce((left, word) => left.filter(matcherOf(word)), items);

function searchForInstruction(items, instruction) {
  // A bare "ret" is a part of many words.
  const exact = isInstruction(instruction) ? withAll(items, [instruction]) : [];
  const spelled = new Set(exact.length ? exact : closestTo(instruction, items));
  const runners = probesThatRun(instruction);
  const found = items.filter((item) => spelled.has(item) || runners.has(item.probe));
  if (found.length === exact.length) return {found, remark: ''};
  return {
    found,
    remark: exact.length ? 'The cases that run this kind of instruction are listed too.' :
                           'No case here spells that exact instruction. These are the closest.',
  };
}

// The cases that were found, and a remark if they are not just what was typed.
function search(items, query) {
  const statement = readStatement(query.toLowerCase());
  const words = wordsOf(statement?.rest ?? query.toLowerCase());
  const instruction = statement?.instruction ?? words.find(isInstruction);
  const withOthers = withAll(items, words.filter((word) => word !== instruction));
  const {found, remark} = instruction ? searchForInstruction(withOthers, instruction) : {found: withOthers};
  const remarks = words.filter((word) => OTHER_NAMES.has(word)).map((word) =>
    `"${word}" also finds ${OTHER_NAMES.get(word).join(' and ')}.`);
  return {found, remark: [remark, ...remarks].filter(Boolean).join(' ')};
}
