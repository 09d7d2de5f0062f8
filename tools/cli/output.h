#pragma once

#include <string>
#include <string_view>

namespace gb10 {

/// Throws InputError if writing `output` would replace `input`.
void requireOtherFile(const std::string& output, const std::string& input);

/// Writes to the file, or to standard output if its name is empty or "-".
void writeResult(const std::string& output, std::string_view text);

}  // namespace gb10
