#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "fixtures/cubin/cubin.h"
#include "fixtures/recording/launch.h"
#include "support/files.h"

namespace gb10::recording {

/// What a program gave the driver to load: a cubin, a fatbin or PTX.
struct GivenImage {
  ByteView bytes;
  /// Holds them, unless they are part of the program's own file.
  Bytes copy;
};

/// Machine code as the driver has it.
struct LoadedCubin {
  explicit LoadedCubin(ByteView image) : bytes(image.begin(), image.end()) {}

  const CubinInfo& info();

  Bytes bytes;
  /// The module whose loading brought it, where the driver did not put that off.
  CUmodule module = nullptr;

 private:
  std::optional<CubinInfo> info_;
};

struct Code {
  std::string kernel;
  CUfunction function = nullptr;
  CUmodule module = nullptr;
  /// Null if it cannot be told from other code of the same name.
  std::shared_ptr<LoadedCubin> cubin;
  Blob blob;
  /// Null if that was not seen.
  std::shared_ptr<const GivenImage> given;
};

/// Which machine code and PTX a launch stands for. CUPTI shows each cubin as it is loaded, but not
/// whose it is, and an autotuner loads many under one kernel's name. Safe on several threads.
class CodeIndex {
 public:
  void addCubin(uint32_t id, ByteView image);
  void removeCubin(uint32_t id);
  /// For a module or a library that has just been loaded from memory, or from a file.
  void addImage(const void* handle, const void* image);
  void addFile(const void* handle, const char* path);
  /// This thread is about to load a module.
  static void expectModule();
  void addModuleOf(CUlibrary library, CUmodule module);

  /// Takes a function or a CUkernel. Throws DriverError or InputError.
  Code identify(CUfunction launched);

 private:
  void add(const void* handle, std::shared_ptr<const GivenImage> image);

  /// Never held during a call of the driver, which holds locks of its own while it tells of cubins.
  std::mutex mutex_;
  std::map<uint32_t, std::shared_ptr<LoadedCubin>> cubins_;
  std::map<const void*, std::shared_ptr<const GivenImage>> images_;
};

/// The PTX that the code was assembled from, or nothing.
std::string findPtx(const Code& code, int deviceSm, const Path& nvrtcFolder);

}  // namespace gb10::recording
