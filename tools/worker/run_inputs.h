#pragma once

#include "fixtures/probe/catalog.h"
#include "support/files.h"

namespace gb10 {

/// A digest of each of the user's files that the settings name, for the section "inputs" of the
/// environment. Throws InputError if writing `report` would replace one of them.
Fields describeInputs(const Catalog& catalog, const Path& report = {});

}  // namespace gb10
