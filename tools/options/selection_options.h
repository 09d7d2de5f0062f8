#pragma once

#include <string>

#include "reports/settings.h"
#include "tools/options/command_line.h"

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
  std::string programs_;
  std::string soak_;
};

}  // namespace gb10
