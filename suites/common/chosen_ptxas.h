#pragma once

#include "fixtures/toolchain/ptxas.h"
#include "reports/settings.h"
#include "support/memo.h"

namespace gb10 {

/// The one of --ptxas, or else the toolkit's.
inline const Ptxas& chosenPtxas(const RunSettings& settings) {
  static Memo<Ptxas> opened;
  return opened.get(settings.ptxas, [&] { return Ptxas(settings.ptxas); });
}

}  // namespace gb10
