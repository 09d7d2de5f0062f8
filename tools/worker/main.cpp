#include <cstdio>
#include <string_view>

#include <malloc.h>

#include "support/error.h"
#include "support/terminal.h"
#include "tools/worker/modes.h"

namespace {

/// Each case and each compile frees buffers of the sizes that the next one needs. Handing them back
/// to the system in between costs a page fault for every page.
void keepFreedMemory() {
  constexpr int kMiB = 1 << 20;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 512 * kMiB);
  mallopt(M_TOP_PAD, 8 * kMiB);
}

}  // namespace

int main(int argc, char** argv) {
  keepFreedMemory();
  constexpr std::string_view kRequest = "--request=";
  try {
    if (argc == 2 && std::string_view(argv[1]).starts_with(kRequest)) {
      gb10::serveRequest(argv[1] + kRequest.size());
    }
    return gb10::runStandalone(argc, argv);
  } catch (const std::exception& error) {
    gb10::printTo(stderr, "gb10-cts-suites: {}\n", error.what());
    return dynamic_cast<const gb10::InputError*>(&error) != nullptr ? 2 : 3;
  }
}
