#include "fixtures/cubin/kernel_names.h"
#include "support/bytes.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string name(gb10::asText({data, size}));
  gb10::demangled(name);
  gb10::baseNameOf(name);
  gb10::generationsNumberedIn(name);
  gb10::generationsNamedIn(name);
  gb10::withoutGenerations(name);
  return 0;
}
