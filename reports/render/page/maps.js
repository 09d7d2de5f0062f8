// The maps: one of every probe, and the charts of reports/render/charts.cpp.

const CELL_PIXELS = 16;
const LETTER_PIXELS = 7;
const AXIS_LETTERS = 10;
const MOST_CELLS = 30000;
const FIRST_FAILURE_MAPS = 8;

// "1 of 14 cases: failed", and a line for each other result.
function describeCell(items) {
  if (items.length === 1) return `1 case: ${SHADES[items[0].shade].meaning}`;
  return [...groupBy(items, (item) => item.shade)].sort(([a], [b]) => b - a).map(([shade, alike]) =>
    `${shareOf(alike.length, items.length)}: ${SHADES[shade].meaning}`).join('\n');
}

// A cell that stands out opens the cases that gave it its colour, not those beside them.
function cellButton(label, shade, items, scope) {
  const {name, sign} = SHADES[shade];
  const place = shade > SHADE.works ? {...scope, result: name} : scope;
  const title = `${label}\n${describeCell(items)}`;
  return make(
      'button', {className: `cell ${name}`, title, ariaLabel: title, tabIndex: -1, onclick: () => goTo(place)}, sign);
}

function nearestCell(from, cells, [right, down]) {
  const start = from.getBoundingClientRect();
  const distances = cells.map((cell) => {
    const {x, y} = cell.getBoundingClientRect();
    const ahead = (x - start.x) * right + (y - start.y) * down;
    const off = Math.abs((x - start.x) * down + (y - start.y) * right);
    return ahead < 1 || (right && off > 1) ? Infinity : ahead * 1000 + off;
  });
  const least = distances.reduce((a, b) => Math.min(a, b));
  return least === Infinity ? from : cells[distances.indexOf(least)];
}

// A map is one tab stop, at its worst cell, and the arrow keys move within it.
function makeWalkable(map, worstShade) {
  let stop = map.querySelector(`.cell.${SHADES[worstShade].name}`);
  stop.tabIndex = 0;
  map.onkeydown = (event) => {
    const direction = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[event.key];
    if (!direction || event.altKey || !event.target.matches('.cell')) return;
    event.preventDefault();
    stop.tabIndex = -1;
    stop = nearestCell(event.target, [...map.querySelectorAll('.cell')], direction);
    stop.tabIndex = 0;
    stop.focus();
  };
}

function suiteRow([suite, items]) {
  const cells = [...groupBy(items, (item) => item.probe)].map(([probe, own]) =>
    cellButton(probe, worstShadeOf(own), own, {probe}));
  const failed = items.filter((item) => item.shade === SHADE.fail).length;
  return make('div', {className: 'suite'},
      make('span', {}, link({suite}, suite), ' ', aside(suiteTitleOf(items[0]))),
      appendAll(make('span', {className: 'cells'}), cells),
      make('span', {className: failed ? 'count alarm' : 'count'},
          failed ? `${number(failed)} of ${number(items.length)} failed` : counted(items.length)));
}

function drawSuites() {
  if (!cases.length) return;
  // By their last cases, since a probe that runs first comes before its suite.
  const suites = [...groupBy(cases, suiteOf)].sort(([, a], [, b]) => cases.indexOf(a.at(-1)) - cases.indexOf(b.at(-1)));
  const map = appendAll(make('div', {className: 'suites'}), suites.map(suiteRow));
  makeWalkable(map, worstShadeOf(cases));
  fillSection('suites', legend([...casesByProbe.values()].map(worstShadeOf)), map);
}

const cellLabel = ({title, axes, rows, columns}, row, column) =>
  `${title}; ${axes[0]}: ${rows[row]}; ${axes[1]}: ${columns[column]}`;
const casesAt = (indexes) => indexes.map((index) => cases[index]);

// A cell's name in the address is "chart.map.row.column".
function cellNamed(name) {
  const [chart, map, row, column] = name.split('.');
  const grid = data.charts.find((each) => each.name === chart)?.grids[Number(map)];
  const cell = grid?.cells.find((each) => each[0] === Number(row) && each[1] === Number(column));
  return cell && {label: cellLabel(grid, cell[0], cell[1]), items: casesAt(cell[3])};
}

// The columns from `first` up to `end`.
function gridTable(grid, name, first, end) {
  const {axes, rows, notes} = grid;
  const columns = grid.columns.slice(first, end);
  const isUpright = columns.every((text) => text.length <= 2);
  const table = make(
      'table', {className: 'grid', ariaLabel: grid.title},
      make(
          'tr', {}, make('td'),
          make('th', {className: 'axis across', colSpan: columns.length + 1}, make('div', {}, `${axes[1]}\u00a0→`))),
      appendAll(
          make('tr', {}, make('th', {className: 'axis down'}, make('div', {}, `${axes[0]}\u00a0↓`))),
          columns.map((text) => make('th', {scope: 'col'}, isUpright ? text : make('span', {}, text)))));
  // This column takes what the axis's name needs beyond the cells.
  table.rows[1].append(make('td', {className: 'note'}));
  const lines = rows.map((text) =>
    appendAll(make('tr', {}, make('th', {scope: 'row'}, text)), columns.map(() => make('td'))));
  for (const [row, column, shade, indexes] of grid.cells) {
    if (column < first || column >= end) continue;
    lines[row].cells[column - first + 1].append(
        cellButton(cellLabel(grid, row, column), shade, casesAt(indexes), {cell: `${name}.${row}.${column}`}));
  }
  notes.forEach((note, row) => lines[row].append(make('td', {className: 'note'}, note)));
  return appendAll(table, lines);
}

// A map that is too wide for the window goes on below, in bands, so that no cell is out of sight.
function bandWidth({axes, rows, columns, notes}, pixels) {
  const longest = rows.reduce((most, text) => Math.max(most, text.length), AXIS_LETTERS);
  // These shares of the window are also the limits in report.css.
  const labels = Math.min(longest * LETTER_PIXELS, 0.36 * innerWidth) + (notes.length ? 0.3 * innerWidth : 0) + 16;
  const fitting = Math.max(Math.floor((pixels - labels) / CELL_PIXELS), 1);
  return Math.ceil(columns.length / Math.ceil(columns.length / fitting));
}

const drawnMaps = [];

function fitMap(map, pixels) {
  const {grid, name, shade, body} = map;
  const width = bandWidth(grid, pixels);
  if (width === map.width) return;
  map.width = width;
  body.replaceChildren();
  for (let first = 0; first < grid.columns.length; first += width)
    body.append(gridTable(grid, name, first, first + width));
  makeWalkable(body, shade);
}

const sizeOf = ({grid}) => grid.rows.length * grid.columns.length;

function mapFigure(map, pixels) {
  const items = casesAt([...new Set(map.grid.cells.flatMap((cell) => cell[3]))]);
  const failed = items.filter((item) => item.shade === SHADE.fail).length;
  map.body = make('div');
  if (sizeOf(map) > MOST_CELLS) {
    map.body.append(`Too large to draw: ${counted(sizeOf(map), 'cell')}.`);
  } else {
    drawnMaps.push(map);
    fitMap(map, pixels);
  }
  return make('div', {className: 'map'}, make('h3', {}, map.grid.title, ' ',
      make('span', {className: 'alarm'}, failed ? `${shareOf(failed, items.length)} failed` : '')), map.body);
}

function drawChart({name, title, about, grids}, pixels) {
  const shadesOf = (grid) => grid.cells.map((cell) => cell[2]);
  const waiting = grids.map((grid, index) =>
    ({grid, name: `${name}.${index}`, shade: shadesOf(grid).reduce((a, b) => Math.max(a, b))}));
  waiting.sort((a, b) => (b.shade === SHADE.fail) - (a.shade === SHADE.fail));
  const holder = make('div', {className: 'grids'});
  const more = make('button');
  const drawSome = (width) => {
    let maps = name === 'failures' ? FIRST_FAILURE_MAPS : Infinity;
    for (let cells = 0; waiting.length && cells < MOST_CELLS && maps-- > 0;) {
      cells += sizeOf(waiting[0]);
      holder.append(mapFigure(waiting.shift(), width));
    }
    Object.assign(more, {textContent: `Show more maps (${number(waiting.length)} left)`, hidden: !waiting.length});
  };
  showMoreOn(more, () => {
    const last = holder.lastChild;
    drawSome(mapPixels());
    return last.nextSibling?.querySelector('[tabindex="0"]');
  });
  drawSome(pixels);
  byId(name === 'failures' ? 'suites' : 'cases').before(make('section', {id: name}, make('h2', {}, title),
      make('p', {className: 'about'}, about), legend(grids.flatMap(shadesOf)), holder, more));
}

// Less the room for a scroll bar that is still to come.
const mapPixels = () => document.querySelector('main').clientWidth - 16;

function drawMaps(pixels) {
  drawSuites();
  for (const chart of data.charts) drawChart(chart, pixels);
  addEventListener('resize', () => {
    const width = mapPixels();
    for (const map of drawnMaps) fitMap(map, width);
  });
}
