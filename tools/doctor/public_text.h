// The doctor's output gets pasted into issues, yet is of no use without its paths.
#pragma once

#include <string>

#include "support/files.h"

namespace gb10 {

/// With ~ for the home folder, and without the user's and the machine's names.
std::string publicPath(const Path& path);

/// The same as one word for a shell.
std::string publicShellWord(const Path& path);

}  // namespace gb10
