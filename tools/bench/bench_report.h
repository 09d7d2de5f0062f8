#pragma once

#include <string>
#include <vector>

#include "tools/bench/conv_bench.h"

namespace gb10 {

/// The heading of the table that `bench` prints, and one shape's lines of it.
std::string benchHeading(const std::string& deviceName, unsigned width);
std::string benchLines(const ConvTiming& timing);

/// reports/schema/bench.schema.json describes the fields.
std::string benchJson(const std::string& deviceName, const std::string& driverVersion,
                      const std::vector<ConvTiming>& timings);

}  // namespace gb10
