#pragma once

#include <string>
#include <vector>

#include "fixtures/recording/folder.h"
#include "support/process.h"

namespace gb10::recording {

/// Runs the command with the recorder in it and in its children, and tells of the progress on
/// standard error. The command has this process's terminal and signals. Throws InputError or
/// EnvironmentError only before it starts.
ExitStatus runRecorded(const Path& folder, const Options& options,
                       const std::vector<std::string>& command);

}  // namespace gb10::recording
