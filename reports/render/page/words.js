// The page's plain words for what a report says in its own terms.

// In the order of Shade in reports/render/grid.h.
const SHADES = [
  {
    name: 'unsupported',
    sign: '',
    meaning: 'unsupported here',
    detail: 'This GPU or toolkit does not offer what the case needs. That is no failure.'
  },
  {
    name: 'refused',
    sign: '–',
    meaning: 'refused, as expected',
    detail: 'The compiler or driver turned the request down, and that was expected.'
  },
  {
    name: 'accepted',
    sign: '○',
    meaning: 'accepted, no output checked',
    detail: 'It compiled, loaded or answered, but no output of a kernel was checked.'
  },
  {name: 'works', sign: '', meaning: 'checked and right', detail: 'It ran on the GPU, and what came back was right.'},
  {
    name: 'routine',
    sign: 'r',
    meaning: 'through a driver routine',
    detail: 'The compiler replaced the instruction with a call into the driver, which can be far slower.'
  },
  {
    name: 'not_provoked',
    sign: '~',
    meaning: 'right, but not provoked',
    detail: 'The output was right, but a copy without the ordering under test did not go wrong often enough, ' +
        'so this is no evidence for that ordering.'
  },
  {
    name: 'known_issue',
    sign: 'k',
    meaning: 'known to go wrong',
    detail: 'It went wrong in a way that is already known, so it does not fail the run.'
  },
  {
    name: 'not_run',
    sign: '·',
    meaning: 'not run',
    detail: 'It was planned but has no result, so nothing is known of it.'
  },
  {
    name: 'disagrees',
    sign: '?',
    meaning: 'unexpected or wrong, not failed',
    detail: 'It went wrong or ended otherwise than expected, but the expectation is too uncertain here to fail the run.'
  },
  {name: 'fail', sign: '×', meaning: 'failed', detail: 'It did not do what it must, and that fails the run.'},
];
const SHADE = Object.fromEntries(SHADES.map(({name}, index) => [name, index]));

const OUTCOMES = new Map(Object.entries({
  ok: 'accepted', refused: 'refused', wrong_output: 'wrong output', fault: 'GPU fault', timeout: 'timed out',
  crash: 'crashed',
}));
const STAGES = new Map(Object.entries({
  compile: 'by the compiler', patch: 'when patched', load: 'when loaded', function: 'when its kernel was looked up',
  configure: 'when set up', launch: 'at launch', sync: 'while running',
}));
const EVIDENCE_LABELS = new Map(Object.entries({
  error: 'error code', params: 'parameters', images: 'compiled code', records: 'recorded', calls: 'driver calls',
  ptx: 'PTX', program: 'generated programs',
}));

// A case repeats the entries whose pattern its reason or expectation matches.
const GLOSSARY = [
  ['case', 'One test with one set of parameters.'],
  ['probe, suite', 'A probe is one check, run as many cases. A suite holds the probes of one subject.'],
  [
    'basis',
    'On whose word a result is expected: vendor_doc (NVIDIA\'s manuals), reference (a CPU model), ' +
        'receipt (a published result), measured (seen on this kind of GPU), user (your probe file), inferred ' +
        '(reasoned from other evidence) or claim (somebody\'s unconfirmed word).',
    /\bbasis\b|\((vendor_doc|inferred|claim)[:,]/
  ],
  [
    'firm',
    'An expectation is firm if it is certain enough, for this GPU and driver, to fail the run. ' +
        'One that is inferred or claimed is not.',
    /\bfirm\b/
  ],
  ['observed', 'The verdict of a case whose expectation is not firm: it is recorded, and is neither pass nor fail.'],
  ['erratum', 'A known fault of NVIDIA\'s GPU, driver or toolkit, recognised by its exact wrong result or, for a compiler, by the program that meets it.', /\berrat/i],
  ['not provoked', SHADES[SHADE.not_provoked].detail],
  ['driver routine', SHADES[SHADE.routine].detail],
  ['PTX, ptxas, NVRTC', 'NVIDIA\'s assembly language, its assembler, and the CUDA C++ compiler that is a library.'],
  ['target', 'The GPU that code is built for, such as sm_121a for a GB10 or sm_90a for an H100.'],
  ['patched', 'Machine code that gb10-cts edited so that another GPU might load it.', /\bpatched\b/i],
  ['Xid', 'A numbered error that the driver logs for the GPU, whichever program caused it.'],
];

// toLocaleString() is too slow for the titles of thousands of cells.
const number = (count) => (count < 1000 ? `${count}` : `${count}`.replace(/\B(?=(\d{3})+$)/g, ','));
const counted = (count, noun = 'case') => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
const shareOf = (part, whole) => (part === whole ? counted(whole) : `${number(part)} of ${counted(whole)}`);
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

// "refused launch CUDA_ERROR_INVALID_VALUE" becomes "refused at launch (CUDA_ERROR_INVALID_VALUE)".
function describeEnding(ending) {
  const [outcome, stage, ...rest] = ending.split(' ');
  const error = rest.join(' ');
  const place = outcome === 'ok' || outcome === 'wrong_output' ? '' : STAGES.get(stage);
  const what = outcome === 'ok' && stage === 'compare' ? 'ran to its end' : OUTCOMES.get(outcome) ?? outcome;
  return [what, place, error && `(${error})`].filter(Boolean).join(' ');
}
