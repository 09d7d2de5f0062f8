// Answers as NVRTC 12.8 does, or crashes if OLD_NVRTC_CRASHES is set.

#include <algorithm>
#include <array>
#include <cstdlib>

#include <nvrtc.h>

namespace {

constexpr std::array kArchitectures = {75, 80, 86, 89, 90, 100, 101, 120};

}  // namespace

nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = 12;
  *minor = 8;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  if (std::getenv("OLD_NVRTC_CRASHES") != nullptr) std::abort();
  *count = kArchitectures.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  std::ranges::copy(kArchitectures, architectures);
  return NVRTC_SUCCESS;
}
