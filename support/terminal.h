#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace gb10 {

/// The text with U+FFFD for each character that steers a terminal, reorders a line or is illegal
/// in XML. Line feeds and tabs stay.
std::string withoutControls(std::string_view text);

/// A path as one word of a command that people will run. A leading ~/ stays the home folder.
std::string shellPath(const std::string& path);

/// For all that people read: it may hold text from a report, a user's file or a compiler.
template <class... Values>
void printTo(std::FILE* stream, fmt::format_string<Values...> format, Values&&... values) {
  // A failed write shows when the stream is flushed, so that a report can still be saved.
  std::fputs(withoutControls(fmt::format(format, std::forward<Values>(values)...)).c_str(), stream);
}

}  // namespace gb10
