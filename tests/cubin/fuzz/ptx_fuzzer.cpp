#include "fixtures/cubin/ptx.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    gb10::readPtx(gb10::asText({data, size}));
  } catch (const gb10::InputError&) {
    return 0;
  }
  return 0;
}
