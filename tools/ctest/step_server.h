// CTest starts a process for each entry, and to start the driver takes longer than most probes do.
// So an entry only passes its name to a server, which keeps one worker for them all. The first step
// that finds no server starts one. It ends with its CTest, when a step is killed, or when no step
// has come for a while.
#pragma once

#include <functional>
#include <string>

#include "support/files.h"
#include "tools/cli/command.h"

namespace gb10 {

/// What the server does, in its own process.
struct StepService {
  /// What this prints, returns or throws, the step does.
  std::function<Exit(const std::string& request)> serve;
  std::function<void()> end;
};

/// Has the request served by the server of this CTest and folder. Requests take turns.
Exit askServer(const Path& folder, const std::string& request, const StepService& service);

}  // namespace gb10
