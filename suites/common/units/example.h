// One set of operands with both results, for a wrong unit or for all units alike.
#pragma once

#include <span>
#include <string>

#include "suites/common/units/launcher.h"
#include "suites/common/units/vote.h"

namespace gb10::units {

/// Runs the exercise until the fault shows, and compares its first lane with that of a sound SM.
/// If their results are equal, the fault is put down to the checksum, and not to the exercise.
void findExample(Launcher& launcher, const Drawn& drawn, const Vote& vote, UnitFault& fault);

/// The first of a witness's results that the model rules out, or nothing.
std::string departureFromModel(const Drawn& drawn, std::span<const uint32_t> results);

/// The results as the model would have them.
Records correctedResults(const Drawn& drawn, std::span<const uint32_t> results);

}  // namespace gb10::units
