#pragma once

#include "reports/value.h"
#include "support/files.h"

namespace gb10 {

/// A digest of each of the user's files that runSettings() name, for the section "inputs" of the
/// environment. Throws InputError if writing `report` would replace one of them.
Fields describeInputs(const Path& report = {});

}  // namespace gb10
