#pragma once

#include <map>

#include "tools/inspect/inspect.h"

namespace gb10 {

/// What `inspect` found in several files, folders and wheels.
struct Survey {
  struct Package {
    /// Those with CUDA code, by name.
    std::vector<Inspection> files;

    Answer answer() const;
  };
  struct Damage {
    std::string file;
    std::string cause;
  };

  std::map<std::string, Package> packages;
  std::vector<Damage> damaged;
};

/// Throws InputError if a path does not exist.
Survey survey(const std::vector<std::string>& paths, const InspectOptions& options);

void printAsText(const Survey& survey, const InspectOptions& options);
void printAsJson(const Survey& survey, const InspectOptions& options);

}  // namespace gb10
