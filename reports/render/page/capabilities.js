// What works on this GPU, feature by feature.

// In the order of their headings.
const CAPABILITY_KINDS = [
  {heading: 'Failed or unexpected'},
  {heading: 'Working', statuses: ['works', 'works_through_driver_routine']},
  {heading: 'Wrong in a known way', statuses: ['wrong']},
  {heading: 'Right, but not provoked', statuses: ['not_provoked'], about: SHADES[SHADE.not_provoked].detail},
  {
    heading: 'Not available',
    statuses: ['refused'],
    about: 'The compiler or driver turns these down here. That is no failure.'
  },
  {heading: 'No output checked', statuses: ['not_run']},
];
const CAPABILITY_SHADES = {
  works: SHADE.works, works_through_driver_routine: SHADE.routine, not_provoked: SHADE.not_provoked,
  refused: SHADE.refused, wrong: SHADE.disagrees, not_run: SHADE.unsupported,
};

// Nothing where all the cases are alike, and the heading says how.
function capabilityNotes({status, stage, items}) {
  const byShade = [...groupBy(items, (item) => item.shade)];
  const isPlain = byShade.length === 1 && byShade[0][0] <= SHADE.works;
  return [...(status === 'refused' ? [`refused ${STAGES.get(stage) ?? ''}`] : []),
    ...(isPlain ? [] : byShade.map(([shade, alike]) => `${number(alike.length)} ${SHADES[shade].meaning}`))];
}

function capabilityRow(row) {
  const {feature, status, count, worst} = row;
  return make('div', {className: 'capability'}, mark(worryOf(worst) ? worst.shade : CAPABILITY_SHADES[status]),
      make('span', {}, link({capability: feature}, feature), ' ', aside(capabilityNotes(row).join('; '))),
      make('span', {className: 'count'}, counted(count)));
}

function drawCapabilities() {
  const byFeature = groupBy(allCases, (item) => item.capability);
  const rows = data.capabilities.map((row) => {
    const items = byFeature.get(row.feature);
    return {...row, items, worst: items[0]};
  });
  const byKind = groupBy(rows, ({status, worst}) => (worst.shade >= SHADE.disagrees ?
    CAPABILITY_KINDS[0] : CAPABILITY_KINDS.find(({statuses}) => statuses?.includes(status))));
  for (const kind of CAPABILITY_KINDS.filter((each) => byKind.has(each))) {
    fillSection(
        'capabilities', make('h3', {}, `${kind.heading} (${byKind.get(kind).length}) `, aside(kind.about ?? '')),
        appendAll(make('div', {className: 'columns'}), byKind.get(kind).map(capabilityRow)));
  }
}
