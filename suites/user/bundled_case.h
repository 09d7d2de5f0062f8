// What a probe file's case gives to its bundle.
#pragma once

#include "suites/user/blame/blame.h"
#include "suites/user/subjects.h"

namespace gb10::probe_file {

/// The file, cut down to the case, with the bundle's own paths and nothing private.
void attachProbeFile(Case& test, ProbeFile& file);

/// The whole case, before any of it runs. A recording would end at a fault, and so could never show
/// that a mended kernel is right.
void describeProgram(Case& test, ProbeFile& file, const Subject& subject,
                     const std::optional<Subject>& reference, const blame::Finding& finding = {});

}  // namespace gb10::probe_file
