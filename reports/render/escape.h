// Text from a report is somebody else's input. These keep it text in each format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gb10 {

/// Printable text on one line of at most `maxBytes`.
std::string oneLine(std::string_view text, size_t maxBytes = SIZE_MAX);

/// For content and quoted attributes of XML and HTML.
std::string escapeMarkup(std::string_view text);

std::string jsonString(std::string_view text);

/// A C++ string literal of one line.
std::string cppString(std::string_view text);

/// A Markdown code span, inside which nothing is markup, a link or a mention.
std::string codeSpan(std::string_view text, size_t maxBytes = 300);
/// The same for a cell of a table.
std::string codeCell(std::string_view text, size_t maxBytes = 300);
/// A fenced block that the text cannot close.
std::string codeBlock(std::string_view text, size_t maxBytes);
/// Markdown that shows only its title until it is opened. The title is not escaped.
std::string folded(std::string_view title, std::string_view markdown);

}  // namespace gb10
