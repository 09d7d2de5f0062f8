// What the bundles of probe files and of captured launches share.
#pragma once

#include "fixtures/probe/script.h"
#include "suites/user/blame/blame.h"

namespace gb10 {

/// Adds PTX, and a script that assembles it into `imageFile`.
void attachPtx(Case& test, const std::string& ptx, const std::string& kernel,
               const std::string& options, const std::string& imageFile);

/// A user's kernel in a standalone program. It runs under the conditions that showed the fault, and
/// with --control under those that did not.
class BundledKernel {
 public:
  /// Writes the calls that load it.
  BundledKernel(Case& test, Script& script, const Image& image, const std::string& symbol,
                const blame::Finding& finding = {});

  const std::string& module() const { return module_; }
  /// Writes the calls that launch it and wait.
  void launch(const LaunchShape& shape, const std::vector<std::string>& arguments) const;
  /// Has `write` write one run and its check. It is repeated for a result that comes and goes.
  void runAndCheck(const std::function<void()>& write) const;

 private:
  Script& script_;
  std::string module_;
  std::string kernel_;
  std::string sharedWord_;
  std::string stream_;
  bool comesAndGoes_;
};

}  // namespace gb10
