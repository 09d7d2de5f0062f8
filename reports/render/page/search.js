// Which cases a query finds. Every word must match, and "quoted words" count as one.

// What people call a thing, and how PTX spells it.
const OTHER_NAMES = new Map(Object.entries({
  nvfp4: ['mxf4nvf4'], mxfp4: ['mxf4'], mxfp6: ['mxf8f6f4'], mxfp8: ['mxf8f6f4'], fp4: ['e2m1'],
  fp6: ['e2m3', 'e3m2'], fp8: ['e4m3', 'e5m2'], fp16: ['f16'], int8: ['s8', 'u8'], tma: ['cp.async.bulk'],
  dsmem: ['distributed shared memory'],
}));

// Probes whose parameter names only the end of an instruction, and how that instruction starts.
const OPCODES = [
  [/\/Shuffle$/, 'shfl'], [/\/Vote$/, 'vote'], [/\/Match$/, 'match'], [/\/Redux/, 'redux'],
  [/\/Ldmatrix/, 'ldmatrix'], [/\/Stmatrix/, 'stmatrix'], [/\/AtomicReduction$/, 'red'], [/^memory\/Atomic/, 'atom'],
  [/\/ReduceAsync$/, 'red.async'], [/^convert\//, 'cvt'],
];
// Those parameters leave these qualifiers out.
const UNNAMED_QUALIFIERS = /\.(sync|aligned|global|shared(::\w+)?|relaxed|cta|cluster|gpu|sys|noftz|pred|b32)(?=\.|$)/g;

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

// The instruction that a case is about, as far as the report spells it.
function instructionOf(item) {
  if (item.instruction !== undefined) return item.instruction;
  const ptx = evidenceOf(item).map(([label, value]) => (label === 'ptx' ? value : /\bptx=([^\s,]+)/.exec(value)?.[1]));
  const form = paramsOf(item).map((param) => /^(?:form|op|cvt|row)=(.*)/.exec(param)?.[1]).find(Boolean);
  const opcode = OPCODES.find(([pattern]) => pattern.test(item.probe))?.[1];
  const spelled = ptx.find(Boolean) ?? (form ? [opcode, form].filter(Boolean).join('.') : '');
  return item.instruction = spelled.toLowerCase().split(/[\s;]/, 1)[0];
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
  return (item) => hasWord(item) || (!item.probe.startsWith('toolchain/') && essence(instructionOf(item)) === wanted);
}

// The cases of the same opcode that share the most qualifiers with an instruction.
function closestTo(instruction, items) {
  const [opcode, ...qualifiers] = instruction.split('.');
  const byScore = groupBy(items, (item) => {
    const [ownOpcode, ...own] = instructionOf(item).split('.');
    return ownOpcode === opcode ? qualifiers.filter((qualifier) => own.includes(qualifier)).length : -1;
  });
  byScore.delete(-1);
  return byScore.get(Math.max(...byScore.keys())) ?? [];
}

function wordsOf(query) {
  // A pasted line of PTX has a predicate and operands that no case shares.
  const statement = /^\s*(?:@!?%?\w+\s+)?([a-z]\w*(?:\.[\w:]+)+)(?:\s*[%{[;]|\s+\w+\s*,)/.exec(query.toLowerCase());
  if (statement) return [statement[1]];
  return [...query.toLowerCase().matchAll(/"([^"]+)"|[^\s"]+/g)]
      .map(([word, quoted]) => quoted ?? word.replace(/[,;]$/, '')).filter(Boolean);
}

// The cases that were found, and a remark if they are not just what was typed.
function search(items, query) {
  const words = wordsOf(query);
  const withAll = (wanted) => wanted.reduce((left, word) => left.filter(matcherOf(word)), items);
  const found = withAll(words);
  const instruction = words.find(isInstruction);
  if (found.length === 0 && instruction) {
    const closest = closestTo(instruction, withAll(words.filter((word) => word !== instruction)));
    if (closest.length)
      return {found: closest, remark: 'No case here has that exact instruction. These are the closest.'};
  }
  const remarks = words.filter((word) => OTHER_NAMES.has(word)).map((word) =>
    `"${word}" also finds ${OTHER_NAMES.get(word).join(' and ')}.`);
  return {found, remark: remarks.join(' ')};
}
