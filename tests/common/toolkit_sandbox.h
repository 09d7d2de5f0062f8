#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/json_reader.h"
#include "tests/common/sandbox.h"

namespace gb10 {

/// A sandbox with the toolkit in its PATH, in which tests build the files that they read.
/// Each method throws if its tool fails, and returns the name of the file that it made.
class ToolkitSandbox : public Sandbox {
 public:
  ToolkitSandbox();

  /// `sample` is a file of tests/cubin/data/, without its extension.
  std::string ptx(const std::string& sample, const std::string& target) const;
  std::string cubin(const std::string& sample, const std::string& target,
                    const std::vector<std::string>& options = {}) const;
  /// Holds `trivial` as cubins for sm_90a and sm_120f and as PTX for sm_100a. The mode is
  /// fatbinary's: none, speed (LZ4) or size (zstd).
  std::string fatbin(const std::string& mode) const;
  /// A fatbin of `trivial` under each of these names, with a cubin for each target.
  std::string module(const std::vector<std::string>& kernels,
                     const std::vector<std::string>& targets) const;
  /// A shared library with these fatbins.
  std::string library(const std::string& name, const std::vector<std::string>& fatbins) const;
  /// An object file with these files back to back in one section.
  std::string object(const std::string& name, const std::string& section,
                     const std::vector<std::string>& files,
                     std::vector<std::string> compiler = {"c++"}) const;

  Bytes bytes(const std::string& name) const;
  /// The command's standard output.
  std::string succeed(const std::vector<std::string>& command) const;
  bool has(const std::string& program) const;
  /// The output of `inspect --json`.
  JsonReader inspect(std::vector<std::string> arguments) const;
  /// Runs `inspect --for sm_121`.
  ProcessResult inspectForGb10(std::vector<std::string> arguments) const;
};

/// "cubin sm_90a", and " loads" or " refused" if that was asked, for each image.
std::vector<std::string> imagesOf(const JsonReader& inspection);

/// A file that CUDA 12.9 made of one trivial kernel `k`, if GB10_CTS_SAMPLES_DIR is set.
std::optional<Path> cuda12Sample(const std::string& name);

}  // namespace gb10
