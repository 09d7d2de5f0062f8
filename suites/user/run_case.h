#pragma once

#include "fixtures/probe/case.h"
#include "fixtures/probe_file/probe_file.h"

namespace gb10::probe_file {

/// Holds a case to the target's rules and recorded limits, with no GPU.
void checkOffline(Case& test, ProbeFile& file);

void runUserCase(Case& test, ProbeFile& file);

}  // namespace gb10::probe_file
