#pragma once

#include <map>
#include <string>

#include "support/files.h"

namespace gb10 {

/// Finds out whose a file is.
class Packages {
 public:
  /// The Python distribution or conda package whose record lists the file. Or else the folder under
  /// site-packages, or under `root`, that holds it, or else its own name.
  std::string ownerOf(const Path& file, const Path& root);

  /// "torch 2.11.0", from the name of a wheel or a .dist-info folder.
  static std::string nameOfDistribution(const Path& path);

 private:
  /// By relative path. Empty for a folder in which nothing is installed.
  const std::map<std::string, std::string>& recordsIn(const Path& folder);

  std::map<Path, std::map<std::string, std::string>> records_;
};

}  // namespace gb10
