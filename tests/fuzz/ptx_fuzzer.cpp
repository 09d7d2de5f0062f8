#include "fixtures/cubin/ptx.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const std::string_view text = gb10::asText({data, size});
    for (const std::string_view module : gb10::ptxInDump(text)) gb10::readPtx(module);
    gb10::readPtx(text);
  } catch (const gb10::InputError&) {
    return 0;
  }
  return 0;
}
