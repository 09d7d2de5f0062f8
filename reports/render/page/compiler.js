// What the compilers got wrong: new finds, and the known faults with what they mean for a reader's own kernels.

const ROUTES = new Map(Object.entries({ptxas: 'ptxas', jit: 'the driver\'s compiler', nvrtc: 'NVRTC'}));

const languageOf = ({route}) => (route === 'nvrtc' ? 'CUDA C++' : 'PTX');

function programFold(find, properties) {
  return make('details', properties,
      make('summary', {}, `The generated program, in ${languageOf(find)}`), sourceText(find.program));
}

function newFind(find) {
  const {family, count, ending, route, output, suspect, listing, caseIndex} = find;
  const item = cases[caseIndex];
  return make('li', {className: 'group'},
      make('h3', {}, mark(item.shade), 'New: ', link({probe: item.probe, case: item.id}, shortened(family, 200))),
      make('p', {}, `${counted(count, 'program')} ${ending}. This one went through ${ROUTES.get(route) ?? route}.`),
      make('p', {}, make('code', {}, shortened(listing.replaceAll('\n', '; '), 400))),
      make('p', {}, shortened(output, 600)), make('p', {className: 'about'}, suspect),
      programFold(find, {open: find === data.finds[0]}), command(replayOf(item)));
}

function drawNewFinds() {
  const finds = data.finds.filter(({erratum}) => !erratum);
  if (finds.length) fillSection('finds', shortList(finds, newFind, 10));
}

function reachList({answers}) {
  return make('dl', {className: 'reach'}, ...answers.flatMap(({topic, text, code}) =>
    [make('dt', {}, topic), make('dd', {}, text, code ? sourceText(code) : '')]));
}

function compilerFault(erratum) {
  const {id, effect} = erratum;
  const own = cases.filter((item) => item.erratum === id);
  const find = data.finds.find((each) => each.erratum === id);
  // A fault that only a search met has no case of its own.
  const place = own.length ? {erratum: id} : {case: cases[find.caseIndex].id};
  return make('li', {className: 'erratum'}, make('p', {}, effect || own[0]?.gist || '', ' ', link(place, id)),
      reachList(erratum), find ? programFold(find, {}) : '');
}

function drawCompilerFaults() {
  const byReach = groupBy(compilerErrata.values(), ({isMet}) => isMet);
  for (const [isMet, title, about] of [
    [true, 'Compiler faults that CUDA C++ or Triton can meet', 'Each has a line of code that is compiled wrongly.'],
    [false, 'Compiler faults seen only in PTX', 'Whether CUDA C++ or Triton can meet these is not known.'],
  ]) {
    if (!byReach.has(isMet)) continue;
    fillSection('known', make('details', {className: isMet ? 'met' : 'unmet'},
        make('summary', {}, `${title}: ${number(byReach.get(isMet).length)} `, aside(about)),
        shortList(byReach.get(isMet), compilerFault, 50)));
  }
}
