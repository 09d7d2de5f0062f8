#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "fixtures/toolchain/build_advice.h"
#include "support/text.h"
#include "tools/targets/form_table.h"

namespace gb10 {
namespace {

/// Past this many rows, the table stands without a paragraph for each.
constexpr size_t kMaxRowsExplained = 24;
constexpr size_t kMaxLabelBytes = 30;

struct Mark {
  std::string_view summary;
  std::string_view sign;
  std::string_view meaning;
};

constexpr Mark kMarks[] = {
    {"accepted", "yes", "accepted"},
    {"advisory", "slow", "accepted with a warning about speed"},
    {"syscall", "call", "accepted, but calls a routine in the driver"},
    {"refused", "-", "refused"},
    {"unknown", "?", "this ptxas is too old for the target or the PTX version"},
    {"broken", "!", "failed for another cause"}};

const Mark& markOf(const FormTable::Cell& cell) {
  return *std::ranges::find(kMarks, cell.assembly.summary(), &Mark::summary);
}

/// A whole opcode would push the columns off the screen.
std::string labelOf(const FormTable::Row& row) {
  return row.form.source.empty() ? shortened(row.form.name, kMaxLabelBytes) : row.form.name;
}

std::string signs(const FormTable& table) {
  size_t width = 0;
  for (const auto& row : table.rows) width = std::max(width, labelOf(row).size());
  std::string text = fmt::format("{:>{}}", "sm_", width);
  for (const auto& cell : table.rows.front().cells) {
    text += fmt::format(" {:>4}", cell.target.name().substr(std::string_view("sm_").size()));
  }
  std::map<std::string_view, std::string_view> legend;
  for (const auto& row : table.rows) {
    text += fmt::format("\n{:<{}}", labelOf(row), width);
    for (const auto& cell : row.cells) {
      const Mark& mark = markOf(cell);
      text +=
          fmt::format(" {:>4}", fmt::format("{}{}", cell.contradictsIsa() ? "*" : "", mark.sign));
      legend[mark.sign] = mark.meaning;
      if (cell.contradictsIsa()) legend["*"] = "the PTX ISA's notes say otherwise";
    }
  }
  text += "\n\n";
  legend.erase("yes");
  legend.erase("-");
  for (const auto& [sign, meaning] : legend) text += fmt::format("{:>4}  {}\n", sign, meaning);
  return legend.empty() ? text : text + '\n';
}

std::string advice(const FormTable::Row& row, int deviceSm) {
  const std::string device = Target{deviceSm}.capability();
  std::string text = row.form.name;
  if (!row.form.source.empty()) {
    text += fmt::format(" (needs .version {}; {})", row.form.version.name(), row.form.source);
  }
  text += fmt::format("\n  {}\n", row.form.statements);

  const FormTable::Cell* best = row.bestFor(deviceSm);
  const FormTable::Cell& native = row.at(Target::nativeTo(deviceSm));
  if (best != nullptr) {
    text +=
        fmt::format("  For {}, build with{}: nvcc {}\n", device,
                    best->isAccepted() ? "" : " a newer toolkit and", gencodeFlag(best->target));
    if (best->target.suffix == Target::Suffix::kFamily && native.isAccepted()) {
      text += fmt::format("  or, for {} alone: nvcc {}\n", device, gencodeFlag(native.target));
    }
  } else if (native.assembly.status == Assembly::Status::kRefused ||
             !native.allowed.value_or(true)) {
    text += fmt::format("  No flag builds it for {}.\n", device);
  } else if (native.assembly.status == Assembly::Status::kUnknown) {
    text += fmt::format("  This ptxas is too old to tell for {}. Name a newer one with --ptxas.\n",
                        device);
  }
  const FormTable::Cell& shown = best != nullptr ? *best : native;
  if (!shown.assembly.message.empty()) {
    text += fmt::format("  {}: {}\n", shown.target.name(), shown.assembly.message);
  }
  if (!shown.assembly.syscalls.empty()) {
    text +=
        fmt::format("  {}: calls {}\n", shown.target.name(), join(shown.assembly.syscalls, ", "));
  }
  return text;
}

}  // namespace

std::string FormTable::grid() const {
  return fmt::format("By {}:\n\n{}",
                     assembler.empty() ? "the PTX ISA's target notes" : "ptxas " + assembler,
                     signs(*this));
}

std::string FormTable::text() const {
  const std::string result = (notes.empty() ? "" : join(notes, "\n") + "\n\n") + grid();
  if (rows.size() > kMaxRowsExplained) {
    return result + "Name one of these to see the flag that builds it.\n";
  }
  std::vector<std::string> paragraphs;
  for (const Row& row : rows) paragraphs.push_back(advice(row, deviceSm));
  return result + join(paragraphs, "\n");
}

std::string FormTable::json() const {
  using Json = nlohmann::ordered_json;
  const auto orNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json list = Json::array();
  for (const Row& row : rows) {
    Json targets;
    for (const Cell& cell : row.cells) {
      Json& entry = targets[cell.target.name()];
      entry["result"] = cell.assembly.summary();
      entry["isa_allows"] = cell.allowed ? Json(*cell.allowed) : Json();
      entry["message"] = orNull(cell.assembly.message);
      entry["syscalls"] = cell.assembly.syscalls;
    }
    const Cell* best = row.bestFor(deviceSm);
    Json& entry = list.emplace_back();
    entry["name"] = row.form.name;
    entry["ptx"] = row.form.statements;
    entry["ptx_version"] = row.form.version.name();
    entry["source"] = orNull(row.form.source);
    entry["flag"] = orNull(best != nullptr ? gencodeFlag(best->target) : "");
    entry["targets"] = std::move(targets);
  }
  Json document;
  document["format_version"] = 1;
  document["ptxas"] = orNull(assembler);
  document["for"] = Target{deviceSm}.name();
  document["notes"] = notes;
  document["forms"] = std::move(list);
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace gb10
