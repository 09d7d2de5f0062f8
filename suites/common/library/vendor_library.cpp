#include "suites/common/library/vendor_library.h"

#include <array>

#include <dlfcn.h>
#include <fmt/format.h>

#include "fixtures/toolchain/toolkit.h"
#include "support/error.h"
#include "support/memo.h"

namespace gb10 {

VendorLibrary::VendorLibrary(Case& test, const Kind& kind) : test_(test), kind_(kind) {
  // A library starts the driver by itself, and must find this case's GPU chosen.
  test.device();
  test.enter(Stage::kLoad);
  static Memo<std::optional<ToolkitLibrary>> opened;
  const auto& found = opened.get(kind.file, [&] { return openUsersLibrary(kind.file, kind.mark); });
  if (!found) {
    test.recordLibrary(kind.title, "not installed");
    test.unsupported(
        fmt::format("{} for CUDA 13 is not installed: there is no {}.", kind.title, kind.file),
        "To test it, install it or put its folder in LD_LIBRARY_PATH.");
  }
  library_ = *found;
  const std::string version = kind.version(*this);
  name_ = fmt::format("{} {}", kind.title, version);
  // Its path is private, and two copies may have one version.
  std::error_code absent;
  const bool isToolkits = equivalent(found->path, findInToolkit(Path("lib64") / kind.file), absent);
  test.recordLibrary(kind.title, isToolkits ? version : version + " (not the toolkit's)");
  test.enter(Stage::kConfigure);
}

void VendorLibrary::requireSuccess(std::string_view what, int status) const {
  if (status == 0) return;
  const std::string error = kind_.nameOfStatus(*this, status);
  if (status == kind_.outOfMemory)
    throw EnvironmentError(fmt::format("{} gave {}", what, error),
                           "Free some memory and run it again");
  // A kernel's fault comes back from a library under a name of its own, and outlasts the case.
  await(what);
  test_.refused(fmt::format("{} ({})", what, name_), error);
}

void VendorLibrary::await(std::string_view what) const {
  if (const CUresult result = GB10_CUDA_TRY(cuCtxSynchronize); result != CUDA_SUCCESS)
    throw DriverError("cuCtxSynchronize", result, fmt::format("after {} ({})", what, name_));
}

std::string VendorLibrary::versionFrom(const char* getProperty) const {
  std::array<int, 3> parts{};
  for (int part = 0; part < 3; ++part) require(getProperty, part, &parts[part]);
  return fmt::format("{}", fmt::join(parts, "."));
}

void* VendorLibrary::entry(const char* function) const {
  void* const found = dlsym(library_.handle, function);
  if (found == nullptr) throw EnvironmentError(fmt::format("{} lacks {}", kind_.file, function));
  return found;
}

}  // namespace gb10
