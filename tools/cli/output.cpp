#include "tools/cli/output.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fmt/core.h>

#include "support/error.h"
#include "support/files.h"

namespace gb10 {

void requireOtherFile(const std::string& output, const std::string& input) {
  std::error_code absent;
  if (std::filesystem::equivalent(output, input, absent)) {
    throw InputError(fmt::format("{} is the input; name another file for the output", output));
  }
}

void writeResult(const std::string& output, std::string_view text) {
  if (!output.empty() && output != "-") {
    writeFileAtomically(output, text);
  } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    throw EnvironmentError(fmt::format("cannot write the output: {}", std::strerror(errno)));
  }
}

}  // namespace gb10
