// The warp's instructions that the table of rows lacks, and its moves of matrices.

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "fixtures/reference/matrix_moves.h"
#include "suites/common/units/exercise.h"
#include "suites/common/units/operands.h"
#include "support/text.h"

namespace gb10::units {
namespace {

/// `model` may be null. The first result is its value, and a second one its predicate.
Exercise laneExercise(const std::string& name, int operandBits, Widths results,
                      const char* arguments, LaneModel model, const std::string& form = {}) {
  Exercise exercise{.name = name,
                    .group = "warp",
                    .needs = {"elect.sync"},
                    .operands = {operandBits},
                    .results = std::move(results)};
  exercise.statement = statementOfPtx(exercise, name + ' ' + arguments);
  exercise.draw = [operandBits](Records& operands, Random& random) {
    drawOperands({operandBits == 64 ? compiler::Kind::k64 : compiler::Kind::k32}, operands, random);
    addRunsOfEqualSets(operands, random);
  };
  if (model == nullptr) return exercise;
  exercise.correct = [model, form](const Records& operands, Records& got) {
    for (size_t first = 0; first < operands.sets(); first += kLanes) {
      const std::vector<LaneOperands> warp = warpOf(operands, first);
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        const LaneResult expected = model(form, warp, lane);
        got.put(first + lane, 0, expected.value);
        if (got.fields() > 1) got.put(first + lane, 1, expected.predicate);
      }
    }
  };
  return exercise;
}

/// "{d0, d1}".
std::string listOf(char letter, unsigned count) {
  std::vector<std::string> names;
  for (unsigned index = 0; index < count; ++index)
    names.push_back(fmt::format("{}{}", letter, index));
  return '{' + join(names, ", ") + '}';
}

/// A lane's row is the start of its scratch memory. The last operand picks the lane whose row it
/// points to: its own number with those bits inverted.
Exercise moveExercise(std::string_view opcode, const std::string& form, unsigned operands,
                      unsigned results, const std::string& text) {
  const size_t dot = form.rfind('.');
  const std::string type = form.substr(dot + 1);
  const std::string name = fmt::format("{}.sync.aligned.{}.shared.{}", opcode, form.substr(0, dot),
                                       type == "b6"   ? "b8x16.b6x16_p32"
                                       : type == "b4" ? "b8x16.b4x16_p64"
                                                      : type);
  Exercise exercise{.name = name,
                    .group = type == "b16" ? "matrix moves" : "matrix moves of bytes",
                    .needs = {type == "b16" ? "stmatrix.b16" : std::string(opcode) + ".b8"},
                    .opcodes = {opcode == "ldmatrix" ? "LDSM" : "STSM"},
                    .operands = Widths(operands + 1, 32),
                    .results = Widths(results, 32)};
  // Each warp's scratch memory is aligned to its size.
  exercise.statement = statementOfPtx(
      exercise,
      fmt::format(
          ".reg .b32 row; and.b32 row, a{}, 31; shl.b32 row, row, 5; xor.b32 row, row, %shared; {}",
          operands, replaced(text, "$move", name)));
  static_assert(sizeof(uint32_t) * kScratchWords == 1 << 5);
  exercise.draw = drawAnyBits;
  return exercise;
}

std::vector<uint32_t> rowOfEachLane(const Records& operands) {
  std::vector<uint32_t> rows;
  for (size_t set = 0; set < operands.sets(); ++set)
    rows.push_back((set ^ operands.get(set, operands.fields() - 1)) % kLanes);
  return rows;
}

std::vector<uint32_t> otherOperandsOf(const Records& operands) {
  std::vector<uint32_t> words;
  for (size_t set = 0; set < operands.sets(); ++set) {
    for (size_t field = 0; field + 1 < operands.fields(); ++field)
      words.push_back(operands.get(set, field));
  }
  return words;
}

Exercise loadExercise(const std::string& form) {
  const MatrixMove move = MatrixMove::parse(form);
  Exercise exercise =
      moveExercise("ldmatrix", form, 4, move.registers(),
                   fmt::format("st.shared.v4.b32 [%shared], {}; bar.warp.sync -1; $move {}, [row]",
                               listOf('a', 4), listOf('d', move.registers())));
  // The ISA does not say what pads an unpacked element.
  if (move.elementBits < 8) return exercise;
  exercise.correct = [move](const Records& operands, Records& results) {
    std::vector<MatrixRow> rows(operands.sets());
    std::memcpy(rows.data(), otherOperandsOf(operands).data(), rows.size() * sizeof(MatrixRow));
    results.words = loadMatrices(move, rows, rowOfEachLane(operands));
  };
  return exercise;
}

Exercise storeExercise(const std::string& form) {
  const MatrixMove move = MatrixMove::parse(form);
  Exercise exercise =
      moveExercise("stmatrix", form, move.registers(), 4,
                   fmt::format("st.shared.v4.b32 [%shared], {{0, 0, 0, 0}}; bar.warp.sync -1; "
                               "$move [row], {}; bar.warp.sync -1; ld.shared.v4.b32 {}, [%shared]",
                               listOf('a', move.registers()), listOf('d', 4)));
  // No two lanes may pick one row, in any step.
  exercise.draw = [](Records& operands, Random& random) {
    drawAnyBits(operands, random);
    const uint32_t pick = random.word();
    for (size_t set = 0; set < operands.sets(); ++set)
      operands.put(set, operands.fields() - 1, pick);
  };
  exercise.correct = [move](const Records& operands, Records& results) {
    std::vector<MatrixRow> rows(operands.sets());
    storeMatrices(move, otherOperandsOf(operands), rowOfEachLane(operands), rows);
    std::memcpy(results.words.data(), rows.data(), rows.size() * sizeof(MatrixRow));
  };
  return exercise;
}

}  // namespace

void addWarpExercises(Exercises& all) {
  for (const int bits : {32, 64}) {
    const std::string type = fmt::format(".b{}", bits);
    all.push_back(
        laneExercise("match.any.sync" + type, bits, {32}, "d0, a0, -1", matchResult, "any" + type));
    all.push_back(laneExercise("match.all.sync" + type, bits, {32, 1}, "d0|d1, a0, -1", matchResult,
                               "all" + type));
  }
  all.push_back(
      laneExercise("movmatrix.sync.aligned.m8n8.trans.b16", 32, {32}, "d0, a0", movmatrixResult));
  // Any lane may win, but the ISA has it be the same each time.
  all.push_back(laneExercise("elect.sync", 32, {32, 1}, "d0|d1, -1", nullptr));

  for (const char* const form : kMovesOfHalves)
    all.insert(all.end(), {loadExercise(form), storeExercise(form)});
  for (const char* const form : kLoadsOfBytes) all.push_back(loadExercise(form));
  for (const char* const form : kUnpackingLoads) all.push_back(loadExercise(form));
  for (const char* const form : kStoresOfBytes) all.push_back(storeExercise(form));
}

}  // namespace gb10::units
