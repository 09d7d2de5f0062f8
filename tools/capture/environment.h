// How `gb10-cts capture` reaches the libraries that it puts into a program. The library that
// watches NVRTC has no C++ runtime, so nothing here may need one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>

namespace gb10::recording {

/// These name the capture's folder, and Folder::nvrtcFolder.
constexpr const char* kFolderVariable = "GB10_CTS_CAPTURE_DIR";
constexpr const char* kNvrtcVariable = "GB10_CTS_CAPTURE_NVRTC_DIR";

constexpr const char* kCupti = "libcupti.so.13";

/// The file in that folder for the PTX of a cubin. The hash is FNV-1a.
inline std::array<char, 32> ptxFileOf(const char* cubin, size_t bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t at = 0; at < bytes; ++at)
    hash = (hash ^ static_cast<uint8_t>(cubin[at])) * 0x100000001b3;
  std::array<char, 32> name{};
  std::snprintf(name.data(), name.size(), "%016jx.ptx", static_cast<uintmax_t>(hash));
  return name;
}

}  // namespace gb10::recording
