#pragma once

#include <filesystem>
#include <string>

#include "support/bytes.h"

namespace gb10 {

/// UTF-8 with LF line ends, whether the text was saved with a byte-order mark, as UTF-16 or with
/// CRLF. Throws InputError for damaged UTF-16.
std::string decodeText(ByteView bytes);

/// The text of a file or a pipe, plain or gzipped. Throws InputError with the path and the cause.
std::string readTextFile(const std::filesystem::path& path, uint64_t maxBytes = UINT64_MAX);

/// As writeFileAtomically does, but gzipped if the name ends in .gz.
void writeTextFile(const std::filesystem::path& path, std::string_view text);

}  // namespace gb10
