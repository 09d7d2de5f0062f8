#pragma once

#include <string>
#include <vector>

#include "support/files.h"
#include "support/process.h"

namespace gb10 {

Path sourceFolder();
Path buildFolder();

/// A scratch folder in which a test runs the product as a user would. The real GPU is hidden.
class Sandbox {
 public:
  Sandbox();

  Path path(const std::string& name) const { return folder_.path() / name; }
  Path write(const std::string& name, std::string_view contents) const;
  std::string read(const std::string& name) const { return readFile(path(name)); }

  /// Runs gb10-cts in the folder.
  ProcessResult cts(std::vector<std::string> arguments) const;
  /// Runs any program in the folder.
  ProcessResult run(const std::vector<std::string>& command) const;

  /// Puts the stand-in driver in the GPU's place. stand_in/stand_in.h describes the script.
  void useStandIn(const std::string& script = {});

  ProcessOptions options;

 private:
  TemporaryFolder folder_;
};

}  // namespace gb10
