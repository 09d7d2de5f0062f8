// Reads a line of PTX that was pasted into the search. Its label, guard, operands and comment are the reader's own, and
// no case shares them.

const NAME = String.raw`[\w$%]+`;
const BEFORE_OPCODE = new RegExp(String.raw`^(?:[\s{]|\\[nt]|\.reg\b[^;]*;|${NAME}:(?!:)|@\s*!?\s*${NAME})*`);
const OPCODE = /^[a-z]\w*(\.[\w:]+)*(?=$|[\s;%{[(])/;
// A number in any of PTX's spellings, or what starts with the sign of a register, an address, a vector or a label.
const OPERAND = /^([-+~]?(0[fdxb][\da-f]+u?|(\d+\.?\d*|\.\d+)(e[-+]?\d+|u)?)$|[%$!{[(_])/;
// Other words without a dot are more often English.
const BARE_OPCODES = new Set(['bra', 'brkpt', 'call', 'exit', 'pmevent', 'ret', 'trap']);

// The PTX of an asm statement or of one of its strings, without comments.
function ptxIn(line) {
  const isInline = /^\s*(_*asm\b|"[^"]*;)/.test(line);
  const strings = isInline && /("[^"]*"\s*)+/.exec(line)?.[0];
  const ptx = strings ? strings.replace(/"([^"]*)"\s*/g, '$1') : line;
  return ptx.replace(/\/\*.*?\*\/|\s\/\/.*|(?<=;)\/\/.*/g, ' ');
}

// Gives the instruction and the words after it that are no operands, or null if the line does not start with one.
function readStatement(line) {
  const ptx = ptxIn(line).replace(BEFORE_OPCODE, '');
  const [instruction] = OPCODE.exec(ptx) ?? [''];
  const rest = ptx.slice(instruction.length);
  const isBare = !instruction.includes('.');
  if (isBare && !(BARE_OPCODES.has(instruction) && /[;$%@]/.test(line))) return null;
  const words = rest.split(/\s+/).filter(Boolean);
  const isFilter = (word) => /^\w+=./.test(word);
  const others = words.filter((word) => !isFilter(word));
  // Once there are operands, a plain name is one too.
  const hasOperands = others.some((word) => OPERAND.test(word) || /[,;|]/.test(word));
  return {instruction, rest: hasOperands ? words.filter(isFilter).join(' ') : rest};
}
