#pragma once

#include "fixtures/probe/spec.h"
#include "fixtures/toolchain/ptxas.h"

namespace gb10 {

/// The one of --ptxas, or else the toolkit's.
inline const Ptxas& chosenPtxas() {
  static const Ptxas chosen(runSettings().ptxas);
  return chosen;
}

}  // namespace gb10
