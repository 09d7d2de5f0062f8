// A night in Prometheus's text format, for the textfile collector of node_exporter.
// Each metric has a line of help, and the label `machine` if the owner has given one.
#pragma once

#include <string>

#include "tools/nightly/history.h"

namespace gb10 {

/// For a night that has just been recorded. `report` is null if it left none. `label` may be empty.
std::string metricsOf(const HistoryView& history, NightStatus status, const Report* report,
                      const std::string& label);

/// Throws InputError if the file cannot be written, or is something else's.
void claimMetricsFile(const Path& file);

}  // namespace gb10
