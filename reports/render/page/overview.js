// The top of the page: the run's summary, as reports/render/summary.cpp worked it out.

function findingCard({topic, section, tone, headline, lines}) {
  const hasEvidence = section && byId(section)?.hidden === false;
  return make('div', {className: `card ${tone}`}, aside(topic),
      make('strong', {}, hasEvidence ? link({at: section}, headline) : headline),
      ...lines.map((line) => make('p', {}, line)));
}

function drawOverview() {
  const {findings, nextStep, commands, whyIncomplete} = data.summary;
  appendAll(byId('caveats'), data.caveats.map((caveat) => make('li', {}, caveat)));
  byId('overview').append(...findings.map(findingCard));
  byId('next').append(make('b', {}, 'Next step: '), make('span', {}, nextStep), ' ', aside(whyIncomplete));
  for (const [purpose, line] of commands) byId('next').append(make('div', {}, aside(`${purpose}:`), command(line)));
  appendAll(byId('counts'), [...casesByShade].sort(([a], [b]) => b - a).map(([shade, items]) =>
    link({result: SHADES[shade].name}, mark(shade), `${number(items.length)} ${SHADES[shade].meaning}`)));
}
