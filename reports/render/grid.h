#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/report.h"

namespace gb10 {

/// A cell's colour. Of several cases it takes the last in this order, so none hides a failure.
enum class Shade {
  kUnsupported,
  kRefused,
  /// It ended well, but no kernel's output was checked.
  kAccepted,
  kWorks,
  kRoutine,
  /// Right, but no evidence; see provocation.h.
  kNotProvoked,
  kKnownIssue,
  kNotRun,
  kDisagrees,
  kFail
};

Shade shadeOf(const Report& report, const CaseResult& result);

/// What a grid's rows and columns stand for.
struct AxisNames {
  std::string rows;
  std::string columns;
};

/// Cases laid out along two axes.
struct Grid {
  struct Cell {
    Shade shade = Shade::kUnsupported;
    /// Indexes into the report's cases.
    std::vector<size_t> cases;

    void add(size_t index, Shade caseShade) {
      shade = std::max(shade, caseShade);
      cases.push_back(index);
    }
  };

  std::string title;
  AxisNames axes;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  /// Words after each row, or none at all.
  std::vector<std::string> notes;
  /// By row and column.
  std::map<std::pair<size_t, size_t>, Cell> cells;
};

/// A value on an axis. Those with equal ranks keep the order in which the cases bring them.
struct Label {
  std::string text;
  std::pair<uint64_t, uint64_t> rank;
};

/// Ranks numbers and extents by size, and other values after them.
Label sizeLabel(const Value& value);

struct Place {
  Label grid;
  Label row;
  Label column;
  AxisNames axes;
};

/// Lays out the cases to which `placeOf` gives a place. With a trait, only those of its probes.
std::vector<Grid> layOut(const Report& report,
                         const std::function<std::optional<Place>(const CaseResult&)>& placeOf,
                         std::optional<Trait> trait = {});

/// Merges neighbouring columns of a sweep that is too wide to read.
void narrow(Grid& grid);

/// Cuts tall grids into pieces that stand side by side, each under its own column labels.
std::vector<Grid> inPieces(std::vector<Grid> grids);

}  // namespace gb10
