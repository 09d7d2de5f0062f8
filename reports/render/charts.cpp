#include "reports/render/charts.h"

#include <utility>

#include <fmt/core.h>

#include "reports/render/escape.h"
#include "reports/render/failure_maps.h"

namespace gb10 {
namespace {

std::optional<Place> placeLaunch(const CaseResult& result) {
  const Value* const block = result.params.find("block");
  const Value* const cluster = result.params.find("cluster");
  const Value* const shared = result.params.find("smem");
  if (!block || !cluster || !shared) return std::nullopt;
  // These move the limit of shared memory, so mixed in they would blur the maps.
  const std::string variant =
      fmt::format("{}{}", result.params.is("opt_in", false) ? ", no opt-in" : "",
                  result.params.is("static", true) ? ", static" : "");
  if (!variant.empty())
    return Place{{result.probe + variant, {UINT64_MAX, 0}},
                 sizeLabel(*shared),
                 sizeLabel(*block),
                 {"shared memory in bytes", "threads in a block"}};
  Label grid = sizeLabel(*shared);
  grid.text = fmt::format("{}, {} B", result.probe, grid.text);
  return Place{grid,
               *cluster == Value(0) ? Label{"none"} : sizeLabel(*cluster),
               sizeLabel(*block),
               {"blocks in a cluster", "threads in a block"}};
}

/// Keeps the maps of one probe together.
void sortByProbe(std::vector<Grid>& grids, const Report& report) {
  const auto probeOf = [&](const Grid& grid) -> const std::string& {
    return report.cases[grid.cells.begin()->second.cases.front()].probe;
  };
  std::map<std::string, size_t> order;
  for (const CaseResult& result : report.cases) order.try_emplace(result.probe, order.size());
  std::ranges::stable_sort(grids, {}, [&](const Grid& grid) { return order.at(probeOf(grid)); });
}

std::vector<Grid> launchMaps(const Report& report) {
  std::vector<Grid> grids = layOut(report, placeLaunch, Trait::kLaunchChart);
  sortByProbe(grids, report);
  for (Grid& grid : grids) narrow(grid);
  return grids;
}

/// "baseline from sm_100a", for a retarget case that has `axis` too.
std::optional<std::string> subjectOf(const CaseResult& result, std::string_view axis) {
  const Value* const kernel = result.params.find("kernel");
  const Value* const from = result.params.find("from");
  if (!kernel || !from || !result.params.find(axis)) return std::nullopt;
  return fmt::format("{} from {}", kernel->text(), from->text());
}

std::optional<Place> placeRung(const CaseResult& result) {
  const std::optional<std::string> subject = subjectOf(result, "rung");
  if (!subject) return std::nullopt;
  return Place{{*subject}, {result.params.at("rung").text()}, {}, {"edit", "stage reached"}};
}

/// Each rung is a bar that reaches as far as the stage at which its image stopped.
std::vector<Grid> ladders(const Report& report) {
  std::vector<Grid> grids = layOut(report, placeRung, Trait::kRetargetChart);
  const auto columnOf = [](Stage stage) {
    return static_cast<size_t>(std::max(stage, Stage::kLoad)) - static_cast<size_t>(Stage::kLoad);
  };
  for (Grid& grid : grids) {
    grid.columns.clear();
    for (const Stage stage : {Stage::kLoad, Stage::kFunction, Stage::kConfigure, Stage::kLaunch,
                              Stage::kSync, Stage::kCompare}) {
      grid.columns.emplace_back(nameOf(stage));
    }
    for (const auto& [place, cell] : std::exchange(grid.cells, {})) {
      const CaseResult& result = report.cases[cell.cases.front()];
      const size_t reached = columnOf(result.stage.value_or(Stage::kLoad));
      for (size_t column = 0; column <= reached; ++column) {
        grid.cells[{place.first, column}] = {column == reached ? cell.shade : Shade::kAccepted,
                                             cell.cases};
      }
      const std::string_view error = result.cudaError;
      constexpr std::string_view kPrefix = "CUDA_ERROR_";
      grid.notes.resize(grid.rows.size());
      grid.notes[place.first] =
          oneLine(error.substr(error.starts_with(kPrefix) ? kPrefix.size() : 0), 60);
    }
  }
  return grids;
}

std::optional<Place> placeRetarget(const CaseResult& result) {
  const std::optional<std::string> subject = subjectOf(result, "patch");
  if (!subject) return std::nullopt;
  return Place{{result.probe},
               {result.params.at("patch").text()},
               {*subject},
               {"patch", "kernel and its target"}};
}

std::optional<Place> placeInstruction(const CaseResult& result) {
  const Value* const feature = result.params.find("feature");
  const Value* const target = result.params.find("target");
  if (!feature || !target) return std::nullopt;
  return Place{{result.probe}, {feature->text()}, {target->text()}, {"instruction", "target"}};
}

}  // namespace

std::vector<Chart> chartsOf(const Report& report) {
  std::vector<Chart> charts = {
      {"failures", "Where it goes wrong",
       "A map for each probe with a failed or unexpected case, along the two parameters that best "
       "tell those cases from the rest.",
       failureMaps(report)},
      {"launch", "Launch shapes",
       "Which sizes of block, cluster and shared memory can be launched. A size in a map's title "
       "is its dynamic shared memory.",
       launchMaps(report)},
      {"ladder", "Retarget ladder",
       "Machine code for another GPU is relabelled for this one, with one more edit in each row. "
       "The bar shows how far it got. A refusal by the driver says nothing about the chip.",
       ladders(report)},
      {"retarget", "Retargeted images",
       "Machine code for other GPUs: as it is (none), with only the GPU's number changed (smByte), "
       "and relabelled in full.",
       layOut(report, placeRetarget, Trait::kRetargetChart)},
      {"instructions", "Instructions by target",
       "Which instructions the assembler, ptxas, accepts for which GPU. A GB10 is sm_121. Nothing "
       "here ran on a GPU.",
       inPieces(layOut(report, placeInstruction, Trait::kInstructionChart))}};
  std::erase_if(charts, [](const Chart& chart) { return chart.grids.empty(); });
  return charts;
}

}  // namespace gb10
