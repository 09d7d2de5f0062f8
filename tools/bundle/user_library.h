// The user's conv library in a bundle.
#pragma once

#include "tools/bundle/bundle.h"

namespace gb10 {

/// Throws InputError unless the request names just the library and function that the report's run
/// tested, if any, and that library may be made public.
void requireLibraryOfRun(const Report& report, const BundleRequest& request);

/// Puts it beside the standalone program, which opens it there.
void addLibrary(const BundleRequest& request, const Path& folder);

}  // namespace gb10
