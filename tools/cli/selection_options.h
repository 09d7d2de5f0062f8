#pragma once

#include <string>

#include "reports/report.h"
#include "tools/cli/command.h"

namespace gb10 {

/// The options that decide a plan, which `run` and `list` share.
class SelectionOptions {
 public:
  void declare(Arguments& arguments);
  /// Adds them to `settings`. Throws InputError for ones that are malformed or contradict.
  RunSettings applyTo(RunSettings settings) const;

 private:
  RunSettings given_{.target = ""};
  std::string shard_;
};

}  // namespace gb10
