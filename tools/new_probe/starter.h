#pragma once

#include <string>
#include <vector>

namespace gb10::starter {

struct Request {
  std::string source;
  std::string kernel;
  std::string output;
  /// Empty to try NVRTC, and then nvcc.
  std::string compiler;
  /// What a .cu file is compiled for, and which image of a fatbin is read.
  std::string target = "sm_121a";
  std::vector<std::string> includes;
  std::vector<std::string> defines;
  std::vector<std::string> options;
};

/// A probe file with an argument for each of the kernel's parameters. Throws InputError.
std::string startProbeFile(const Request& request);

}  // namespace gb10::starter
