// gb10-cts-suites, the GoogleTest program that holds the probes and calls the driver. As a worker
// it tells a supervisor all through the journal. On its own it is for debuggers and sanitizers.
#pragma once

#include <string>

namespace gb10 {

/// Does what the supervisor's request says, and ends the process.
[[noreturn]] void serveRequest(const std::string& requestFile);

/// Runs as any GoogleTest program does. Gives the exit status.
int runStandalone(int argc, char** argv);

}  // namespace gb10
