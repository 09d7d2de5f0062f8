// Keeps the PTX of each cubin that a program gets from NVRTC, which few callers ask for. It is an
// audit library of the dynamic linker (see rtld-audit(7)), since CuPy and others find NVRTC's
// functions with dlsym, past any preloaded library.

#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <nvrtc.h>
#include <unistd.h>

#include "tools/capture/environment.h"

namespace {

struct Nvrtc {
  decltype(&nvrtcGetCUBIN) getCubin;
  decltype(&nvrtcGetCUBINSize) getCubinSize;
  decltype(&nvrtcGetPTX) getPtx;
  decltype(&nvrtcGetPTXSize) getPtxSize;
};

/// A program may have the copies of several packages.
std::array<Nvrtc, 3> copies{};
std::array<char, PATH_MAX> folder{};

void keepPtx(const Nvrtc& nvrtc, nvrtcProgram program, const char* cubin) {
  size_t cubinBytes = 0;
  size_t ptxBytes = 0;
  if (nvrtc.getCubinSize(program, &cubinBytes) != NVRTC_SUCCESS ||
      nvrtc.getPtxSize(program, &ptxBytes) != NVRTC_SUCCESS || cubinBytes == 0 || ptxBytes < 2)
    return;
  auto* const ptx = static_cast<char*>(std::malloc(ptxBytes));
  if (ptx != nullptr && nvrtc.getPtx(program, ptx) == NVRTC_SUCCESS) {
    const int place = open(folder.data(), O_DIRECTORY | O_CLOEXEC);
    const auto name = gb10::recording::ptxFileOf(cubin, cubinBytes);
    const int file = openat(place, name.data(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0 && write(file, ptx, ptxBytes - 1) != static_cast<ssize_t>(ptxBytes - 1))
      unlinkat(place, name.data(), 0);
    close(file);
    close(place);
  }
  std::free(ptx);
}

template <size_t Copy>
nvrtcResult getCubin(nvrtcProgram program, char* cubin) {
  const nvrtcResult result = copies[Copy].getCubin(program, cubin);
  if (result == NVRTC_SUCCESS) keepPtx(copies[Copy], program, cubin);
  return result;
}

template <class Function>
bool lookUp(link_map* library, const char* name, Function& function) {
  return (function = reinterpret_cast<Function>(dlsym(library, name))) != nullptr;
}

}  // namespace

// The linker gives these their names.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
unsigned la_version(unsigned /*version*/) {
  const char* const named = std::getenv(gb10::recording::kNvrtcVariable);
  if (named != nullptr) std::strncpy(folder.data(), named, folder.size() - 1);
  return LAV_CURRENT;
}

unsigned la_objopen(link_map* library, Lmid_t /*space*/, uintptr_t* cookie) {
  *cookie = reinterpret_cast<uintptr_t>(library);
  return LA_FLG_BINDFROM |
         (std::strstr(library->l_name, "libnvrtc.") != nullptr ? LA_FLG_BINDTO : 0);
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/, uintptr_t* /*caller*/,
                       uintptr_t* definer, unsigned* /*flags*/, const char* name) {
  if (std::strcmp(name, "nvrtcGetCUBIN") != 0) return symbol->st_value;
  constexpr std::array kWrappers = {getCubin<0>, getCubin<1>, getCubin<2>};
  const auto real = reinterpret_cast<decltype(&nvrtcGetCUBIN)>(symbol->st_value);
  auto* const library = reinterpret_cast<link_map*>(*definer);
  for (size_t index = 0; index < copies.size(); ++index) {
    Nvrtc& copy = copies[index];
    if (copy.getCubin == nullptr && lookUp(library, "nvrtcGetCUBINSize", copy.getCubinSize) &&
        lookUp(library, "nvrtcGetPTX", copy.getPtx) &&
        lookUp(library, "nvrtcGetPTXSize", copy.getPtxSize))
      copy.getCubin = real;
    if (copy.getCubin == real) return reinterpret_cast<uintptr_t>(kWrappers[index]);
  }
  return symbol->st_value;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
