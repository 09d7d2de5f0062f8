// The list of cases: those that the address selects, a page at a time.

const PAGE_SIZE = 50;
const allCases = worstFirst(cases);

const equalIn = (label, valueOf, describe = (value) => value) => (value) =>
  ({label: `${label}: ${describe(value)}`, has: (item) => valueOf(item) === value});

// Each key of the address that narrows the list, and is shown as a button that lifts it.
const SCOPES = {
  suite: equalIn('Suite', suiteOf),
  probe: equalIn('Probe', (item) => item.probe),
  capability: equalIn('Capability', (item) => item.capability),
  erratum: equalIn('Known fault', (item) => item.erratum),
  ending: equalIn('Ended', (item) => item.ending.trim(), describeEnding),
  cause: equalIn('Reason', causeOf),
  cell: (name) => {
    const {label = `No such cell: ${name}`, items = []} = cellNamed(name) ?? {};
    const members = new Set(items);
    return {label, has: (item) => members.has(item)};
  },
};

const listed = {items: [], first: 0, end: 0};
// The search that is being typed.
let typing = null;

const renderAfterReplay = () => [aside('Text for a bug, after that:'), command(data.renderReplay)];

function caseDetails(item) {
  const {about = '', source = ''} = probes.get(item.probe) ?? {};
  const sourceLink = /^https:\/\/\S+$/.test(source) ? make('a', {href: source, rel: 'noreferrer'}, source) : source;
  const evidence = evidenceOf(item);
  return make(
      'div', {className: 'case'}, make('p', {}, SHADES[item.shade].detail, ' ', aside('To run it again:')),
      command(replayOf(item)), ...(item.verdict === 'fail' ? renderAfterReplay() : []), factList([
        ['verdict', item.verdict], ['checks that', about], ['source', sourceLink],
        ...evidence.map(([label, value]) => [EVIDENCE_LABELS.get(label) ?? label, value])
      ].filter(([, value]) => value)),
      compilerErrata.has(item.erratum) ? reachList(compilerErrata.get(item.erratum)) : '',
      ...termsIn(evidence.map(([, value]) => value).join('\n')));
}

function caseRow(item, isOpen) {
  const ending = worryOf(item) && item.ending ? `: ${describeEnding(item.ending)}` : '';
  const summary = make('summary', {}, mark(item.shade), item.id, ' ', aside(SHADES[item.shade].meaning + ending));
  const row = make('details', {open: isOpen}, summary);
  row.fill = () => {
    if (row.childElementCount === 1) row.append(caseDetails(item));
  };
  if (isOpen) row.fill();
  summary.onclick = () => {
    row.fill();
    typing = null;
    // The row opens or closes after this handler.
    if (!row.open) amendPlace({case: item.id, at: ''});
    else if (currentPlace().case === item.id) amendPlace({case: ''});
  };
  return row;
}

// Adds a page of rows at one end of the list, and gives them.
function extendList(isEarlier, opened) {
  const from = isEarlier ? listed.first - PAGE_SIZE : listed.end;
  const rows = listed.items.slice(from, from + PAGE_SIZE).map((item) => caseRow(item, item === opened));
  byId('list')[isEarlier ? 'prepend' : 'append'](...rows);
  if (isEarlier) listed.first = from;
  else listed.end += rows.length;
  byId('earlier').hidden = listed.first === 0;
  byId('more').hidden = listed.end === listed.items.length;
  return rows;
}

// Changes the filters without leaving the controls.
const refine = (change) => remember({...currentPlace(), case: '', at: '', ...change});

// One search is one entry of the history. It ends when the reader leaves the field, or takes back words that had found
// something.
function searchFor(q) {
  const hasGrown = q.startsWith(currentPlace().q ?? '');
  if (typing?.entry === entry && (hasGrown || !typing.hasGrown || !listed.items.length)) {
    amendPlace({q});
    showCases(currentPlace());
  } else {
    refine({q});
  }
  typing = {entry, hasGrown};
}

function liftButton(label, key) {
  const onclick = () => {
    refine({[key]: ''});
    byId('search').focus();
  };
  return make('button', {onclick, title: 'Remove this filter'}, `${shortened(label, 120)} ×`);
}

function showControls({q = '', result = ''}, scopes) {
  if (byId('search').value !== q) byId('search').value = q;
  const menu = byId('results');
  menu.querySelector('.foreign')?.remove();
  // A link made for another report may name a result that this one lacks.
  if (![...menu.options].some(({value}) => value === result)) {
    menu.append(make('option', {value: result, className: 'foreign'}, result));
  }
  menu.value = result;
  byId('scopes').replaceChildren(...scopes.map(({label, key}) => liftButton(label, key)));
}

function showCases(place) {
  const scopes = Object.keys(SCOPES).filter((key) => place[key]).map((key) => ({key, ...SCOPES[key](place[key])}));
  showControls(place, scopes);
  const {found, remark} = search(allCases.filter((item) => scopes.every(({has}) => has(item))), place.q ?? '');
  const items = place.result ?
      found.filter((item) => item.verdict === place.result || SHADES[item.shade].name === place.result) : found;
  const index = items.findIndex(({id}) => id === place.case);
  const first = Math.max(index, 0) - Math.max(index, 0) % PAGE_SIZE;
  Object.assign(listed, {items, first, end: first});

  byId('found').textContent = counted(items.length);
  byId('remark').textContent = place.case && index < 0 ? `No case here is named ${place.case}.` : remark;
  byId('every-result').textContent = `Show all ${number(found.length)}, whatever their result`;
  byId('every-result').hidden = items.length === found.length;
  byId('list').replaceChildren();
  extendList(false, items.length === 1 ? items[0] : items[index]);
}

function setUpCases() {
  const option = (value, label) => make('option', {value}, label);
  const verdicts = ['pass', 'observed'].filter((verdict) => cases.some((item) => item.verdict === verdict));
  byId('results').append(
      ...[...casesByShade.keys()]
          .sort((a, b) => b - a)
          .map((shade) => option(SHADES[shade].name, SHADES[shade].meaning)),
      ...verdicts.map((verdict) => option(verdict, `all with the verdict "${verdict}"`)));
  byId('search').oninput = ({target}) => searchFor(target.value);
  byId('search').onchange = () => typing = null;
  byId('results').onchange = ({target}) => refine({result: target.value});
  byId('every-result').onclick = () => goTo({...currentPlace(), result: '', case: '', at: ''});
  byId('earlier').onclick = () => extendList(true).at(-1).firstChild.focus();
  byId('more').onclick = () => extendList(false)[0].firstChild.focus();
}
