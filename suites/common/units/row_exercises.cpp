// An exercise for each row of the table of instructions.

#include <array>

#include <fmt/format.h>

#include "suites/common/units/exercise.h"
#include "suites/common/units/operands.h"

namespace gb10::units {
namespace {

using compiler::Kind;
using compiler::Row;
using compiler::Topic;

/// A row that goes to memory has the scratch memory as further operands, and a store as its
/// results.
constexpr size_t kScratchFields = compiler::kScratchBytes / 8;
static_assert(compiler::kScratchBytes == sizeof(uint32_t) * kScratchWords);

std::string groupOf(const Row& row) {
  constexpr std::array kOfTopic = {"moves",      "sums",
                                   "products",   "saturation",
                                   "carries",    "packed integers",
                                   "logic",      "shifts",
                                   "bit fields", "comparisons",
                                   "selection",  "resizing",
                                   "",           "float conversions",
                                   "",           "warp"};
  static_assert(kOfTopic.size() == compiler::kTopics);
  if (row.space) return fmt::format("{} accesses", nameOf(*row.space));
  if (row.topic == Topic::kFloat) return std::string(formatOf(row.operand(0))->name);
  return kOfTopic.at(static_cast<size_t>(row.topic));
}

int widthOf(Kind kind) { return kind == Kind::kPredicate ? 1 : bitsOf(kind); }

std::string ptxOf(const Row& row) {
  std::vector<std::string> operands(row.operandCount());
  for (size_t index = 0; index < operands.size(); ++index)
    operands[index] = fmt::format("a{}", index);
  std::string ptx = compiler::filledIn(row.ptx, operands, "d0");
  if (row.space) {
    const std::string_view space = nameOf(*row.space);
    std::string before;
    for (size_t field = 0; field < kScratchFields; field += 2) {
      const size_t first = row.operandCount() + field;
      before += fmt::format("st.{0}.v2.b64 [%{0}+{1}], {{a{2}, a{3}}}; ", space, 8 * field, first,
                            first + 1);
      if (row.result() == Kind::kNone)
        ptx += fmt::format("; ld.{0}.v2.b64 {{d{2}, d{3}}}, [%{0}+{1}]", space, 8 * field, field,
                           field + 1);
    }
    ptx.insert(0, before);
  }
  return ".reg .b32 %t<4>; .reg .b16 %th<4>; .reg .b64 %td; .reg .pred %tp; " + ptx;
}

void correctSet(const Row& row, const Records& operands, size_t set, WarpOperands warp,
                Records& results) {
  std::array<uint64_t, 4> given{};
  for (size_t index = 0; index < row.operandCount(); ++index)
    given[index] = operands.get(set, index);
  std::array<uint64_t, kScratchFields> scratch{};
  for (size_t field = 0; row.space && field < kScratchFields; ++field)
    scratch[field] = operands.get(set, row.operandCount() + field);
  const uint64_t expected = row.meaning({given[0], given[1], given[2], given[3],
                                         reinterpret_cast<uint8_t*>(scratch.data()), warp,
                                         static_cast<unsigned>(set % kLanes)});
  if (row.result() == Kind::kNone) {
    for (size_t field = 0; field < kScratchFields; ++field) results.put(set, field, scratch[field]);
    return;
  }
  const FloatFormat* const format = formatOf(row.result());
  results.put(set, 0,
              format != nullptr
                  ? withNansOf(results.get(set, 0), expected, *format, results.width(0))
                  : expected);
}

Exercise exerciseOf(const Row& row) {
  // The table is written for Hopper and later, as this form is.
  Exercise exercise{.name = row.name, .group = groupOf(row), .needs = {"add.bf16x2"}};
  std::vector<Kind> kinds;
  for (size_t index = 0; index < row.operandCount(); ++index) {
    kinds.push_back(row.operand(index));
    exercise.operands.push_back(widthOf(kinds.back()));
  }
  if (row.space) exercise.operands.insert(exercise.operands.end(), kScratchFields, 64);
  exercise.results =
      row.result() == Kind::kNone ? Widths(kScratchFields, 64) : Widths{widthOf(row.result())};
  exercise.statement = statementOfPtx(exercise, ptxOf(row));
  exercise.draw = [&row, kinds](Records& operands, Random& random) {
    if (row.space) drawAnyBits(operands, random);
    drawOperands(kinds, operands, random);
    if (row.topic == Topic::kWarp) addRunsOfEqualSets(operands, random);
  };
  exercise.correct = [&row](const Records& operands, Records& results) {
    std::vector<LaneOperands> warp;
    for (size_t set = 0; set < operands.sets(); ++set) {
      if (row.topic == Topic::kWarp && set % kLanes == 0) warp = warpOf(operands, set);
      correctSet(row, operands, set, warp, results);
    }
  };
  return exercise;
}

}  // namespace

void addRowExercises(Exercises& all) {
  for (const Row& row : compiler::allRows()) all.push_back(exerciseOf(row));
}

}  // namespace gb10::units
