// Reads and patches cubins. Anything but an InputError is a finding, and so is a patch whose list
// of changes does not explain its result.

#include <algorithm>
#include <cstdlib>

#include "fixtures/cubin/contents.h"
#include "fixtures/cubin/cubin.h"
#include "fixtures/cubin/patch.h"
#include "support/error.h"

namespace gb10 {
namespace {

void patchAndReplay(ByteView image, const PatchSteps& steps) try {
  const PatchResult result = patchCubin(image, steps);
  Bytes replayed(image.begin(), image.end());
  for (const ByteChange& change : result.changes) {
    uint8_t* const place = replayed.data() + change.offset;
    if (!std::equal(change.before.begin(), change.before.end(), place)) std::abort();
    std::copy(change.after.begin(), change.after.end(), place);
  }
  if (replayed != result.image) std::abort();
  sameMachineCode(result.image, image, steps);
} catch (const InputError&) {
}

void readContents(ByteView image) try {
  dependencesOf(image, "k");
  variablesOf(image);
  embeddedPtxOf(image);
  if (withoutSourcePaths(image).size() != image.size()) std::abort();
} catch (const InputError&) {
}

}  // namespace
}  // namespace gb10

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using gb10::Target;
  static const gb10::PatchSteps kSteps[] = {
      {.target = Target::parse("sm_121a"), .marker = {{0x5ca1ab1e, 1}}},
      {.target = Target::parse("sm_90"), .virtualSm = 80, .parameterBase = 0x210},
      {.target = Target::parse("sm_120f"), .dropInfoRecords = {0x4c, 0x1c}},
      {.target = Target::parse("sm_121a"),
       .smByteOnly = true,
       .defineSymbols = {".nv.reservedSmem.offset0"},
       .zeroInfoRecords = {0x4f, 0x36},
       .setCompat = {{0x02, 1}}}};
  for (const gb10::PatchSteps& steps : kSteps) gb10::patchAndReplay({data, size}, steps);
  gb10::readContents({data, size});
  return 0;
}
