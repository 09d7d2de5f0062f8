#pragma once

#include "fixtures/probe/spec.h"
#include "support/files.h"

namespace gb10::replay {

/// Has a case for each launch of a folder that `gb10-cts capture` made. Throws InputError.
ProbeSpec probeOfCapture(const Path& path);

}  // namespace gb10::replay
