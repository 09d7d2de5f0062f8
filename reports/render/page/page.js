// Shows the data that reports/render/html.cpp wrote. Text from it goes into text nodes and titles,
// never into markup.
'use strict';

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);

// In the order of Shade in reports/render/grid.h.
const SHADES = [
  {style: 'unsupported', sign: '', meaning: 'unsupported'},
  {style: 'refused', sign: '–', meaning: 'refused, as expected'},
  {style: 'accepted', sign: '', meaning: 'accepted, no output checked'},
  {style: 'works', sign: '', meaning: 'checked and right'},
  {style: 'routine', sign: 'r', meaning: 'through a driver routine'},
  {style: 'disagrees', sign: '?', meaning: 'observed: wrong or unexpected'},
  {style: 'known', sign: 'k', meaning: 'known issue'},
  {style: 'unrun', sign: '·', meaning: 'not run'},
  {style: 'fail', sign: '×', meaning: 'fail'},
];
const shadeNamed = (style) => SHADES.findIndex((shade) => shade.style === style);
const FIRST_WORRYING = shadeNamed('disagrees');
const CAPABILITY_STYLES = new Map([
  ['works', 'works'], ['works_through_driver_routine', 'routine'], ['refused', 'refused'],
  ['wrong', 'fail'], ['not_run', 'unsupported'], ['not_provoked', 'accepted'],
]);
const PAGE_SIZE = 50;
const MOST_GROUPS = 30;
const MOST_CELLS = 30000;

const probes = new Map(data.probes.map(([name, about, source]) => [name, {about, source}]));
const cases = data.cases.map((row) => {
  const text = (column) => data.texts[row[column]];
  return {row, shade: row[0], id: text(1), probe: text(2), feature: text(3), verdict: text(4), replay: text(5)};
});

function evidenceOf({row}) {
  const evidence = new Map();
  for (let i = 6; i < row.length; i += 2) evidence.set(data.texts[row[i]], data.texts[row[i + 1]]);
  return evidence;
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function appendAll(parent, children) {
  for (const child of children) parent.append(child);
  return parent;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const mark = (shade) => make('span', {className: `mark ${SHADES[shade].style}`}, SHADES[shade].sign);
const counted = (count) => `${count} case${count === 1 ? '' : 's'}`;
const worryOf = (item) => (item.shade >= FIRST_WORRYING ? item.shade : 0);
const worstFirst = (items) => [...items].sort((a, b) => worryOf(b) - worryOf(a));

function factList(facts) {
  return appendAll(make('dl'), facts.flatMap(([name, value]) => [make('dt', {}, name), make('dd', {}, value)]));
}

function caseDetails(item) {
  const {about = '', source = ''} = probes.get(item.probe) ?? {};
  const link = /^https:\/\/\S+$/.test(source) ? make('a', {href: source, rel: 'noreferrer'}, source) : source;
  const list = factList([['replay', item.replay], ['checks', about], ['source', link], ...evidenceOf(item)]);
  list.querySelector('dd').className = 'replay';
  return list;
}

function caseRow(item) {
  const ended = evidenceOf(item).get('ended');
  const summary = make('summary', {}, mark(item.shade), item.id,
      make('span', {className: 'about'}, ended ? `${item.verdict}, ${ended}` : item.verdict));
  const row = make('details', {}, summary);
  summary.addEventListener('click', () => row.append(caseDetails(item)), {once: true});
  return row;
}

// The list of cases: those in scope that match the search, a page at a time.
const allCases = worstFirst(cases);
const list = {scope: allCases, matches: []};
let lowerTexts;

function showMore() {
  const shown = byId('list').childElementCount;
  byId('list').append(...list.matches.slice(shown, shown + PAGE_SIZE).map(caseRow));
  byId('more').hidden = shown + PAGE_SIZE >= list.matches.length;
}

function hasWord({row}, word) {
  lowerTexts ??= data.texts.map((text) => text.toLowerCase());
  // Column 0 is the shade, 5 the replay command, and the even ones after it are labels.
  return row.some((index, column) =>
    (column > 5 ? column % 2 === 1 : column > 0 && column < 5) && lowerTexts[index].includes(word));
}

function search() {
  const words = byId('search').value.toLowerCase().split(/\s+/).filter(Boolean);
  const verdict = byId('verdicts').value;
  list.matches = list.scope.filter((item) =>
    (!verdict || item.verdict === verdict) && words.every((word) => hasWord(item, word)));
  byId('found').textContent = counted(list.matches.length);
  byId('list').replaceChildren();
  showMore();
  if (list.matches.length === 1) byId('list').querySelector('summary').click();
}

function showOnly(label, items) {
  list.scope = worstFirst(items);
  Object.assign(byId('scope'), {hidden: !label, textContent: `${label} ×`});
  byId('search').value = byId('verdicts').value = '';
  search();
  byId('cases').scrollIntoView();
}

function scopeLink(label, items) {
  return make('button', {className: 'link', onclick: () => showOnly(label, items)}, label);
}

function drawAttention() {
  const groups = [...groupBy(allCases.filter(worryOf), (item) =>
    [item.probe, SHADES[item.shade].meaning, evidenceOf(item).get('ended')].filter(Boolean).join(', '))];
  const lines = byId('attention').querySelector('ul');
  for (const [label, items] of groups.slice(0, MOST_GROUPS)) {
    const reason = (evidenceOf(items[0]).get('reason') ?? '').replace(/^(.{200}).+/su, '$1…');
    lines.append(make('li', {}, mark(items[0].shade), scopeLink(label, items), ` (${counted(items.length)}) `,
        make('span', {className: 'about'}, reason)));
  }
  if (groups.length > MOST_GROUPS) lines.append(make('li', {}, `And ${groups.length - MOST_GROUPS} more under Cases.`));
  byId('attention').hidden = groups.length === 0;
}

function drawCapabilities() {
  const byFeature = groupBy(cases, (item) => item.feature);
  appendAll(byId('capabilities').querySelector('div'), data.capabilities.map(([feature, status, text, checked, count]) =>
    make('div', {className: 'capability'}, mark(shadeNamed(CAPABILITY_STYLES.get(status))),
        scopeLink(feature, byFeature.get(feature) ?? []), text,
        make('span', {className: 'count', title: 'Cases with right output, of all'}, `${checked}/${count}`))));
  byId('capabilities').hidden = data.capabilities.length === 0;
}

function gridTable({title, rows, columns, notes, cells}) {
  const table = make('table', {className: 'grid', ariaLabel: title});
  table.append(appendAll(make('tr', {}, make('td')),
      columns.map((name) => make('th', {scope: 'col'}, make('span', {}, name)))));
  const lines = rows.map((name) =>
    appendAll(make('tr', {}, make('th', {scope: 'row'}, name)), columns.map(() => make('td'))));
  for (const [row, column, shade, indexes] of cells) {
    const label = `${title}: ${rows[row]}, ${columns[column]}`;
    lines[row].cells[column + 1].append(make('button', {
      className: SHADES[shade].style,
      title: `${label}\n${SHADES[shade].meaning}; ${counted(indexes.length)}`,
      onclick: () => showOnly(label, indexes.map((index) => cases[index])),
    }, SHADES[shade].sign));
  }
  notes.forEach((note, row) => lines[row].append(make('td', {className: 'note'}, note)));
  return make('div', {}, make('h3', {}, title), appendAll(table, lines));
}

function drawChart({name, title, about, grids}) {
  const cells = grids.reduce((sum, {rows, columns}) => sum + rows.length * columns.length, 0);
  const tables = cells > MOST_CELLS ? [`Too large to draw: ${cells} cells.`] : grids.map(gridTable);
  byId('cases').before(make('section', {id: name}, make('h2', {}, title), make('p', {className: 'about'}, about),
      appendAll(make('div', {className: 'grids'}), tables)));
}

function drawPage() {
  appendAll(byId('caveats'), data.caveats.map((caveat) => make('li', {}, caveat)));
  const shades = new Set(cases.map((item) => item.shade));
  appendAll(byId('legend'), [...shades].sort().map((shade) => make('span', {}, mark(shade), SHADES[shade].meaning)));
  drawAttention();
  drawCapabilities();
  data.charts.forEach(drawChart);
  appendAll(byId('environment').querySelector('div'),
      data.environment.map(([name, facts]) => make('div', {}, make('b', {}, name), factList(facts))));
  appendAll(byId('contents'), [...document.querySelectorAll('section:not([hidden])')].map((section) =>
    make('a', {href: `#${section.id}`}, section.querySelector('h2').textContent)));
  appendAll(byId('verdicts'), [...new Set(cases.map((item) => item.verdict))].map((name) => make('option', {}, name)));

  byId('search').oninput = byId('verdicts').onchange = search;
  byId('scope').onclick = () => showOnly('', cases);
  byId('more').onclick = showMore;
  search();
}

drawPage();
