#pragma once

#include <string>

namespace gb10 {

/// Does what the supervisor's request says, and ends the process.
[[noreturn]] void serveRequest(const std::string& requestFile);

/// Runs as any GoogleTest program does. Gives the exit status.
int runStandalone(int argc, char** argv);

}  // namespace gb10
