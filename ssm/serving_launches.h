#pragma once

#include "ssm/launches.h"

namespace gb10 {

/// What tunedLaunches and plainLaunches give for a conv that is neither basic nor empty.
std::vector<ConvLaunch> servingLaunches(const ConvArgs& args, std::string_view type);
std::vector<ConvLaunch> plainServingLaunches(const ConvArgs& args, std::string_view type);

}  // namespace gb10
