#include "reports/unit_survey.h"

#include <algorithm>

#include "support/lists.h"

namespace gb10 {

void UnitSurvey::add(UnitFault fault) {
  const auto overlaps = [&](const UnitFault& known) {
    return known.sm == fault.sm &&
           (!known.quarter || !fault.quarter || known.quarter == fault.quarter);
  };
  for (auto known = faulty.begin();
       (known = std::find_if(known, faulty.end(), overlaps)) != faulty.end();
       known = faulty.erase(known)) {
    if (!fault.quarter) known->quarter.reset();
    known->lanes.merge(fault.lanes);
    for (const std::string& name : fault.instructions) addIfNew(known->instructions, name);
    for (const std::string& id : fault.cases) addIfNew(known->cases, id);
    known->wrongRuns += fault.wrongRuns;
    known->runs += fault.runs;
    if (!known->example) known->example = std::move(fault.example);
    fault = std::move(*known);
  }
  const auto placeOf = [](const UnitFault& each) { return std::pair(each.sm, each.quarter); };
  const auto next = std::ranges::upper_bound(faulty, placeOf(fault), {}, placeOf);
  faulty.insert(next, std::move(fault));
}

}  // namespace gb10
