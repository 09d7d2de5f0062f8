#include "tools/targets/form_table.h"

#include <algorithm>

#include "fixtures/toolchain/build_advice.h"
#include "support/lists.h"
#include "support/parallel.h"

namespace gb10 {
namespace {

Assembly byTheIsa(const Form& form, Target target) {
  if (!form.isAllowedOn(target)) return {.status = Assembly::Status::kRefused};
  return {.status = Assembly::Status::kAccepted,
          .message = form.isAdvisedAgainstOn(target) ? "The ISA warns that it may be slow" : ""};
}

}  // namespace

bool FormTable::Cell::contradictsIsa() const {
  return allowed && (*allowed ? assembly.status == Assembly::Status::kRefused : isAccepted());
}

const FormTable::Cell& FormTable::Row::at(Target target) const {
  return cells.at(std::ranges::find(cells, target, &Cell::target) - cells.begin());
}

const FormTable::Cell* FormTable::Row::bestFor(int sm) const {
  const Cell* byIsaAlone = nullptr;
  for (const Target target : targetsForDevice(sm)) {
    const Cell& cell = at(target);
    if (cell.isAccepted()) return &cell;
    const bool unknown = cell.assembly.status == Assembly::Status::kUnknown;
    if (byIsaAlone == nullptr && unknown && cell.allowed.value_or(false)) byIsaAlone = &cell;
  }
  return byIsaAlone;
}

FormTable::FormTable(const std::vector<Form>& chosen, int forSm, const Ptxas* ptxas)
    : deviceSm(forSm), assembler(ptxas != nullptr ? ptxas->release() : "") {
  std::vector<Target> columns = matrixTargets();
  for (const Target target : targetsForDevice(deviceSm)) {
    addIfNew(columns, target);
  }
  std::ranges::sort(columns);
  for (const Form& form : chosen) rows.push_back({form, std::vector<Cell>(columns.size())});

  parallelFor(rows.size() * columns.size(), [&](size_t index) {
    Row& row = rows[index / columns.size()];
    Cell& cell = row.cells[index % columns.size()];
    cell.target = columns[index % columns.size()];
    if (!row.form.required.empty()) cell.allowed = row.form.isAllowedOn(cell.target);
    cell.assembly =
        ptxas != nullptr ? row.form.assemble(*ptxas, cell.target) : byTheIsa(row.form, cell.target);
  });
}

}  // namespace gb10
