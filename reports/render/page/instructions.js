// Which cases are about a PTX instruction.

// A case's parameters leave these qualifiers out.
const UNNAMED_QUALIFIERS = /\.(sync|aligned|global|shared(::\w+)?|relaxed|cta|cluster|gpu|sys|noftz|pred|b32)(?=\.|$)/g;

// What each probe declares that it runs; see ProbeSpec::instructions.
const RUNNERS = [...probes].flatMap(([probe, {instructions = []}]) => instructions.map((pattern) => {
  const [start, piece = ''] = pattern.split('*');
  return {probe, start, piece};
}));

// The start of an instruction, such as "cp.async.bulk", stands for all that start so.
function probesThatRun(instruction) {
  const begins = (whole, start) => `${whole}.`.startsWith(`${start}.`);
  let rows = RUNNERS.filter(({start}) => begins(start, instruction));
  if (!rows.length) {
    rows = RUNNERS.filter(({start, piece}) => begins(instruction, start) && instruction.includes(piece));
    const endOf = ({piece}) => instruction.indexOf(piece) + piece.length;
    for (const rankOf of [({start}) => start.length, endOf, ({piece}) => piece.length]) {
      const best = rows.reduce((most, row) => Math.max(most, rankOf(row)), 0);
      rows = rows.filter((row) => rankOf(row) === best);
    }
  }
  return new Set(rows.map(({probe}) => probe));
}

// The cases of the same opcode that share the most qualifiers with an instruction.
function closestTo(instruction, items) {
  const [opcode, ...qualifiers] = instruction.split('.');
  const byScore = groupBy(items, (item) => {
    const [ownOpcode, ...own] = item.instruction.split('.');
    return ownOpcode === opcode ? qualifiers.filter((qualifier) => own.includes(qualifier)).length : -1;
  });
  byScore.delete(-1);
  return byScore.get(Math.max(...byScore.keys())) ?? [];
}
