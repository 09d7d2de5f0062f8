// The CTest that started this process. It tells its tests nothing of itself.
#pragma once

#include <string>

namespace gb10 {

/// Its options that choose tests, such as "-L launch".
std::string ctestSelection();

/// The same for all entries of one run of CTest, and for no other.
std::string ctestIdentity();

/// Has the system send this process SIGTERM when CTest ends.
void interruptWhenCtestEnds();

}  // namespace gb10
