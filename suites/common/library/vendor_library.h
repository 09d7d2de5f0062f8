// NVIDIA's libraries are opened at run time, so that the project builds without them and a case
// tests the copy that the user's programs get.
#pragma once

#include <string>

#include "fixtures/probe/case.h"
#include "fixtures/toolchain/toolkit_library.h"

namespace gb10 {

/// As a probe's `whyNotOmittable`.
constexpr const char* kLibrarysKernels = "The kernels are the library's.";

class VendorLibrary {
 public:
  /// What sets one library apart.
  struct Kind {
    /// "cuFFT".
    const char* title;
    /// "libcufft.so.12".
    const char* file;
    /// A function that no other library has.
    const char* mark;
    std::string (*version)(const VendorLibrary&);
    std::string (*nameOfStatus)(const VendorLibrary&, int status);
    /// The status that says nothing about the library or the GPU.
    int outOfMemory;
  };

  /// Records its version. Without the library the case is unsupported.
  VendorLibrary(Case& test, const Kind& kind);

  /// With no header to convert them, the arguments must have just the types of the parameters.
  template <class Result = int, class... Arguments>
  Result call(const char* function, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(entry(function))(arguments...);
  }
  template <class... Arguments>
  void require(const char* function, Arguments... arguments) const {
    requireSuccess(function, call(function, arguments...));
  }
  /// Any status but 0 ends the case, at the stage that it is in.
  void requireSuccess(std::string_view what, int status) const;

  /// Waits for the GPU. A fault's reason names `what`.
  void await(std::string_view what) const;

  /// "13.1.0", from a function that takes a libraryPropertyType.
  std::string versionFrom(const char* getProperty) const;
  /// "cuFFT 12.0.0".
  const std::string& name() const { return name_; }

 private:
  void* entry(const char* function) const;

  Case& test_;
  const Kind& kind_;
  ToolkitLibrary library_{};
  std::string name_;
};

}  // namespace gb10
