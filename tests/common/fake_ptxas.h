#pragma once

#include <string>

#include "tests/common/sandbox.h"

namespace gb10 {

/// A script that answers --version as ptxas does, and anything else by running `body`, in which
/// $2 is the target, $3 the PTX file and $5 the cubin.
inline Path writeFakePtxas(const Sandbox& sandbox, const std::string& body) {
  const Path path = sandbox.write("fake ptxas",
                                  "#!/bin/sh\n"
                                  "if [ \"$1\" = --version ]; then\n"
                                  "  echo 'ptxas: NVIDIA (R) Ptx optimizing assembler'\n"
                                  "  echo 'Cuda compilation tools, release 12.8, V12.8.93'\n"
                                  "  exit\n"
                                  "fi\n" +
                                      body + '\n');
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

/// What ptxas 12.8 says of a target that it does not know.
constexpr const char* kTooOld =
    "echo \"ptxas fatal   : Value '$2' is not defined for option 'gpu-name'\" >&2; exit 255";

}  // namespace gb10
