#include <algorithm>
#include <cstdio>
#include <optional>

#include <fmt/core.h>

#include "fixtures/toolchain/form_table.h"
#include "support/error.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/cli/command.h"

namespace gb10 {
namespace {

constexpr int kGb10Sm = 121;

class TargetsCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("instruction", words_, "WORD",
                    "An opcode, words of one (cvt e2m1), or a whole PTX statement with its "
                    "semicolon. With none, the ISA's notes on every form are listed");
    arguments.text("--for", device_, "TARGET",
                   "The device to build for (default sm_121); exit 1 if no form builds for it");
    arguments.text("--ptxas", ptxas_, "FILE", "Ask this assembler instead of the toolkit's");
    arguments.flag("--json", json_, "Print JSON");
  }

  Exit run() override {
    const int deviceSm = chooseDevice();
    const std::string query = join(words_, " ");
    const bool isStatement = contains(query, ";");
    std::vector<Form> chosen = words_.empty() || isStatement ? forms() : matching(query);
    const std::optional<Ptxas> ptxas = chooseAssembler(isStatement);
    if (isStatement) {
      chosen = {{.name = "statement", .statements = query, .version = ptxas->newestVersion()}};
    }

    const FormTable table(chosen, deviceSm, ptxas ? &*ptxas : nullptr);
    if (isStatement) requireWellFormed(table.rows.front());
    printTo(stdout, "{}", json_ ? table.json() : table.text());

    bool builds = false;
    for (const FormTable::Row& row : table.rows) {
      const FormTable::Cell* best = row.bestFor(deviceSm);
      builds = builds || (best != nullptr && best->isAccepted());
      if (!isStatement && std::ranges::any_of(row.cells, isBroken)) return Exit::kIncomplete;
    }
    return builds || device_.empty() ? Exit::kPass : Exit::kFail;
  }

 private:
  static bool isBroken(const FormTable::Cell& cell) {
    return cell.assembly.status == Assembly::Status::kBroken;
  }

  static std::vector<Form> matching(const std::string& query) {
    std::vector<Form> found = findForms(query);
    if (!found.empty()) return found;
    const std::vector<std::string> nearest = nearestForms(query);
    throw InputError(fmt::format(
        "no listed form matches '{}'.{} To try any instruction, give a whole statement, such as "
        "'add.f32 %f0, %f1, %f2;'",
        shortened(query, 120), nearest.empty() ? "" : " Nearest: " + join(nearest, ", ") + '.'));
  }

  /// A statement that no target accepts may be misspelt, and a row of refusals would mislead.
  static void requireWellFormed(const FormTable::Row& row) {
    if (std::ranges::any_of(row.cells, &FormTable::Cell::isAccepted)) return;
    auto shown = std::ranges::find_if(row.cells, isBroken);
    if (shown == row.cells.end()) shown = row.cells.begin();
    throw InputError("no target takes this statement: " + shown->assembly.message);
  }

  int chooseDevice() const {
    if (device_.empty()) return kGb10Sm;
    const Target device{Target::parse(device_).sm};
    if (!PtxVersion::introducing(device)) {
      throw InputError(fmt::format(
          "--for: {} is not among the PTX ISA's targets from sm_75 to sm_121", device.name()));
    }
    return device.sm;
  }

  std::optional<Ptxas> chooseAssembler(bool isNeeded) const {
    // The whole table takes thousands of runs, which are the toolchain suite's job.
    if (words_.empty() && ptxas_.empty()) return std::nullopt;
    try {
      return Ptxas(ptxas_);
    } catch (const EnvironmentError& error) {
      if (isNeeded) throw;
      printTo(stderr, "{}. The answer below is the ISA's.\n", error.what());
      return std::nullopt;
    }
  }

  std::vector<std::string> words_;
  std::string device_;
  std::string ptxas_;
  bool json_ = false;
};

const bool kAdded = addCommand<TargetsCommand>(
    "targets", "Show which targets take a PTX instruction, and the flag that builds it");

}  // namespace
}  // namespace gb10
