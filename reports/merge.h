#pragma once

#include <vector>

#include "reports/report.h"

namespace gb10 {

/// One report of a run's shards; it is incomplete if one is missing. Throws InputError if they are
/// not shards of the same run on the same kind of machine.
Report mergeShards(const std::vector<Report>& shards);

}  // namespace gb10
