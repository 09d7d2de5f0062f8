// The cases that are not plainly right, in groups with one cause.

function sharedParamsLine(items) {
  const shared = sharedParams(items);
  if (!shared.length) return items.length > 1 ? make('p', {className: 'shared'}, 'They share no parameter.') : '';
  const alike = casesByProbe.get(items[0].probe).filter(({params}) => shared.every((index) => params.includes(index)));
  const others = alike.length - items.length;
  return make('p', {className: 'shared'}, items.length > 1 ? 'All have ' : 'It has ',
      ...separated(shared.slice(0, 20).map((index) => make('code', {}, shortened(texts[index], 100))), ', '),
      shared.length > 20 ? ' and more. ' : '. ',
      aside(others ? `With those, ${counted(others, 'other case')} of this probe ended otherwise.` :
        'No other case of this probe has those.'));
}

function failureGroup(items) {
  const [{probe, shade, ending, reason}] = items;
  const what = ending ? `, ${describeEnding(ending)}` : '';
  const verb = shade === SHADE.fail ? 'failed' : 'to look at';
  return make('li', {className: 'group'},
      make('h3', {}, mark(shade), link({probe, result: SHADES[shade].name, ending: ending.trim()},
          `${probe}: ${shareOf(items.length, casesByProbe.get(probe).length)} ${verb}${what}`)),
      make('p', {className: 'about'}, probes.get(probe)?.about ? `What should hold: ${probes.get(probe).about}` : ''),
      sharedParamsLine(items),
      make('p', {}, items.length > 1 ? 'The first: ' : '', shortened(reason, 300)),
      command(replayOf(items[0])));
}

function causeGroup([cause, items]) {
  const features = [...groupBy(items, (item) => item.capability).keys()].filter(Boolean);
  const subjects = features.length ? features : [...groupBy(items, (item) => item.probe).keys()];
  const more = subjects.length > 4 ? ` and ${number(subjects.length - 4)} more` : '';
  return make('li', {className: 'counted'}, link({result: SHADES[items[0].shade].name, cause}, counted(items.length)),
      make('span', {}, cause, ' ', aside(`Among them: ${subjects.slice(0, 4).join('; ')}${more}`)));
}

const causeList = (name) => shortList(largestFirst(groupBy(casesThatAre(name), causeOf)), causeGroup, 20);

function drawAttention() {
  const groups = ['fail', 'disagrees'].flatMap((name) =>
    largestFirst(groupBy(casesThatAre(name), (item) => `${item.probe} ${item.ending}`)).map(([, items]) => items));
  if (groups.length) {
    fillSection(
        'attention', shortList(groups, failureGroup, 8), ...termsIn(groups.map(([first]) => first.reason).join('\n')));
  }
  if (casesThatAre('not_run').length) {
    fillSection('attention', make('h3', {}, mark(SHADE.not_run), 'Not run, and why'), causeList('not_run'));
  }
}

function knownFault([, items]) {
  const [{erratum, probe, gist}] = items;
  return make('li', {className: 'counted'},
      link(erratum ? {erratum} : {probe, result: 'known_issue'}, counted(items.length)),
      make('span', {}, shortened(gist, 400), ' ', aside(erratum || `${probe}, by your list of known issues`)));
}

function drawKnownFaults() {
  const others = casesThatAre('known_issue').filter(({erratum}) => !compilerErrata.has(erratum));
  for (const [suite, items] of groupBy(others, suiteOf)) {
    const faults = [...groupBy(items, (item) => item.erratum || item.probe)];
    fillSection('known', make('details', {},
        make('summary', {}, `${suite}: ${counted(faults.length, 'fault')} `, aside(suiteTitleOf(items[0]))),
        shortList(faults, knownFault, 50)));
  }
}

function drawUnsupported() {
  if (casesThatAre('unsupported').length) fillSection('unsupported', causeList('unsupported'));
}
