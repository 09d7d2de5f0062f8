#pragma once

#include <string_view>

#include "fixtures/probe/build.h"
#include "support/files.h"

namespace gb10 {

/// Keeps a name such as "../x.h" from leading out of the folder.
void saveInside(const Path& folder, const Path& name, std::string_view text);

/// Puts a build's source and headers into a bundle, with a script that compiles them as the suite
/// did. The script also replaces the image that the bundle's program loads, so that a fix can be
/// tried.
void saveSources(const Path& bundle, const Build& build, Target target);

}  // namespace gb10
