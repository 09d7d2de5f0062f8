#pragma once

#include <string>

#include "fixtures/probe/case.h"

namespace gb10 {

/// Ends a case that is known to fault as unsupported, unless the run is exploratory.
inline void requireExploratory(Case& test, const std::string& why) {
  if (!runSettings().exploratory)
    test.unsupported(why + " It is launched only with --exploratory.");
}

}  // namespace gb10
