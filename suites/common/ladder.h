// The gate ladder: edits that take a foreign cubin past the driver's checks, one more each rung.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "fixtures/cubin/patch.h"
#include "fixtures/cubin/records.h"
#include "reports/value.h"

namespace gb10 {

struct Rung {
  /// Its value on the axis `rung`.
  std::string_view name;
  /// The rung that it stands on.
  std::string_view below;
  /// What it adds to that rung, for the report.
  std::string_view edit;
  void (*add)(PatchSteps& steps, Target device);
};

/// The bottom rung. It has no edits, so its case loads the image as it was compiled.
inline constexpr std::string_view kUnpatchedRung = "unpatched";

/// The .nv.info records that the third published step erases.
inline std::vector<uint8_t> publishedRecords() {
  return {nv_info::kCoopGroupInstrOffsets,
          nv_info::kCoopGroupMaskRegids,
          nv_info::kCrsStackSize,
          nv_info::kAtEntryFragments,
          nv_info::kReservedSmemUsed,
          nv_info::kTcgen05OneCtaUsed,
          nv_info::kNumBarriers};
}

inline void zeroRecords(PatchSteps& steps, Target) { steps.zeroInfoRecords = publishedRecords(); }

inline void setPlainIsaClass(PatchSteps& steps, Target) {
  steps.setCompat = {{nv_compat::kIsaClass, 1}};
}

/// The three steps of https://megacpp.pages.dev/blog/gb10-sm100a-cubin-patch-repro/, and one more.
inline constexpr Rung kLadder[] = {
    {kUnpatchedRung, "", "none", [](PatchSteps&, Target) {}},
    {"smByte", kUnpatchedRung, "the SM number in the ELF header names this device",
     [](PatchSteps& steps, Target device) {
       steps.target = device;
       steps.smByteOnly = true;
     }},
    {"weakSymbols", "smByte", "the weak symbols of reserved shared memory are defined",
     [](PatchSteps& steps, Target) {
       steps.defineSymbols = {".nv.reservedSmem.offset0", ".nv.reservedSmem.cap"};
     }},
    {"infoZeroed", "weakSymbols", "seven kinds of .nv.info record are zeroed", zeroRecords},
    {"compat", "infoZeroed", "the ISA class in .nv.compat is a plain kernel's", setPlainIsaClass},
};

/// On Hopper the second and the third published step each make even a native cubin invalid, which
/// hides any gate behind them. These rungs branch off before them.
inline constexpr Rung kSideLadder[] = {
    {"onlyZeroed", "smByte", "seven kinds of .nv.info record are zeroed", zeroRecords},
    {"infoDropped", "smByte", "seven kinds of .nv.info record are removed",
     [](PatchSteps& steps, Target) { steps.dropInfoRecords = publishedRecords(); }},
    {"droppedCompat", "infoDropped", "the ISA class in .nv.compat is a plain kernel's",
     setPlainIsaClass},
    {"everyLabel", "droppedCompat", "every other place that records the target names this device",
     [](PatchSteps& steps, Target) { steps.smByteOnly = false; }},
};

/// The values of the axis `rung`, from the bottom up.
inline std::vector<Value> rungNames(std::span<const Rung> ladder = kLadder) {
  std::vector<Value> names;
  for (const Rung& rung : ladder) names.emplace_back(rung.name);
  return names;
}

inline const Rung& rungNamed(std::string_view name) {
  for (const std::span<const Rung> ladder : {std::span<const Rung>(kLadder), {kSideLadder}}) {
    for (const Rung& rung : ladder) {
      if (rung.name == name) return rung;
    }
  }
  throw std::logic_error("the ladder has no rung " + std::string(name));
}

/// The edits of that rung and of all below it.
inline PatchSteps stepsUpTo(std::string_view name, Target device) {
  const Rung& rung = rungNamed(name);
  PatchSteps steps = rung.below.empty() ? PatchSteps() : stepsUpTo(rung.below, device);
  rung.add(steps, device);
  return steps;
}

}  // namespace gb10
