#include "support/error.h"
#include "tools/inspect/wheel.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const gb10::TemporaryFolder kFolder;
  const gb10::Path file = kFolder.path() / "given.whl";
  gb10::writeFileAtomically(file, gb10::asText({data, size}), gb10::Durability::kUnsynced);
  try {
    gb10::Wheel wheel(file);
    for (const gb10::Wheel::Member& member : wheel.members())
      wheel.unpack(member, [](gb10::ByteView) { return true; });
  } catch (const gb10::InputError&) {
    return 0;
  }
  return 0;
}
