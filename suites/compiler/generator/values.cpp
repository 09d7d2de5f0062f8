#include "suites/compiler/generator/values.h"

#include <algorithm>
#include <map>

namespace gb10::compiler {
namespace {

std::vector<uint64_t> floatEdges(const FloatFormat& format) {
  std::vector<uint64_t> codes = {1,
                                 format.maxFiniteCode(),
                                 format.infinityCode(),
                                 format.nanCode(),
                                 uint64_t{1} << format.fractionBits,
                                 encode(format, 1) + 1};
  for (const double value :
       {0.0, 1.0, 0.5, 1.5, 2.0, 2.5, 3.0, 0.1, 255.0, 0x1p15, 0x1p16, 0x1p31, 0x1p32, 0x1p63})
    codes.push_back(encode(format, value));
  for (size_t index = 0, count = codes.size(); index < count; ++index)
    codes.push_back(codes[index] | format.signMask());
  return codes;
}

std::vector<uint64_t> listEdges(Kind kind) {
  if (kind == Kind::kPredicate) return {0, 1};
  std::vector<uint64_t> values;
  if (const FloatFormat* const format = formatOf(kind)) {
    values = floatEdges(*format);
    const std::vector<uint64_t> halves = values;
    for (size_t index = 0; format->bits() == 16 && index < values.size(); ++index)
      values[index] |= halves[(7 * index + 3) % halves.size()] << 16;
    return values;
  }
  values = {0, 1, 2, 3, 4, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, ~uint64_t{0}, ~uint64_t{1}};
  for (int bits = 8; bits <= bitsOf(kind); bits *= 2) {
    const uint64_t sign = uint64_t{1} << (bits - 1);
    values.insert(values.end(), {sign - 1, sign, 2 * sign - 1, 2 * sign, -sign});
  }
  for (uint64_t& value : values) value &= maskOf(kind);
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace

const std::vector<uint64_t>& edgeValues(Kind kind) {
  static const auto byKind = [] {
    std::map<Kind, std::vector<uint64_t>> all;
    for (const char letter : std::string_view("phrdfgxy"))
      all[static_cast<Kind>(letter)] = listEdges(static_cast<Kind>(letter));
    return all;
  }();
  return byKind.at(kind);
}

uint64_t drawValue(Kind kind, Random& random) {
  const std::vector<uint64_t>& edges = edgeValues(kind);
  const uint64_t edge = edges[random.next() % edges.size()];
  const uint64_t any = random.next();
  const int64_t way = random.integer(0, 9);
  if (way < 5) return edge;
  if (way == 5) return (edge + any % 5 - 2) & maskOf(kind);
  const FloatFormat* const format = formatOf(kind);
  if (way > 7) return any & maskOf(kind);
  if (format == nullptr)
    return (way == 6 ? any % 64 : uint64_t{1} << (any % bitsOf(kind))) & maskOf(kind);
  // Numbers of like size, whose sums need rounding.
  const auto moderate = [&] {
    return encode(*format, static_cast<double>(static_cast<int64_t>(random.next())) * 0x1p-59);
  };
  const uint64_t low = moderate();
  return format->bits() == 16 ? low | moderate() << 16 : low;
}

Register drawRegister(Kind kind, unsigned threads, Random& random) {
  Register reg{.kind = kind};
  for (unsigned thread = 0; thread < threads; ++thread)
    reg.inputs.push_back(drawValue(kind, random));
  return reg;
}

Program programOfRow(const Row& row, Random& random) {
  constexpr size_t kDrawn = 256;
  size_t combinations = 1;
  for (size_t index = 0; index < std::min<size_t>(2, row.operandCount()); ++index)
    combinations *= edgeValues(row.operand(index)).size();
  // A carry or a field needs all of three or four operands to suit it.
  const auto threads =
      static_cast<unsigned>((combinations / kLanes + 1) * kLanes + kDrawn * row.operandCount());
  Program program{.threads = threads, .scratch = Bytes(threads * kScratchBytes)};
  if (row.space) program.scratch = random.bits<uint8_t>(program.scratch.size());
  Statement statement{.row = &row};
  // The first two operands meet in every pair of edges. A third and a fourth are drawn.
  size_t period = 1;
  for (size_t index = 0; index < row.operandCount(); ++index) {
    Register reg = drawRegister(row.operand(index), threads, random);
    const std::vector<uint64_t>& edges = edgeValues(reg.kind);
    for (size_t thread = 0; index < 2 && thread < combinations; ++thread)
      reg.inputs[thread] = edges[thread / period % edges.size()];
    // A vote needs whole warps that agree.
    for (size_t thread = 0; row.topic == Topic::kWarp && thread < 2 * size_t{kLanes}; ++thread)
      reg.inputs[threads - 1 - thread] = edges[thread / kLanes];
    period *= edges.size();
    statement.operands.push_back({static_cast<int>(index)});
    program.registers.push_back(std::move(reg));
  }
  if (row.result() != Kind::kNone) {
    statement.result = static_cast<int>(program.registers.size());
    program.outputs = {statement.result};
    program.registers.push_back(drawRegister(row.result(), threads, random));
  }
  program.statements = {statement};
  return program;
}

}  // namespace gb10::compiler
