#include "reports/render/escape.h"

#include <algorithm>

#include <fmt/core.h>

#include "reports/to_json.h"
#include "support/terminal.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// Backticks, at least `fewest`, and more than any run of them in the text.
std::string fenceFor(std::string_view text, size_t fewest) {
  size_t run = 0;
  for (const char character : text) {
    run = character == '`' ? run + 1 : 0;
    fewest = std::max(fewest, run + 1);
  }
  return std::string(fewest, '`');
}

/// GitHub's parser takes no span with a fence of more than 80 backticks, so long runs are broken.
std::string withShortBacktickRuns(std::string_view text) {
  constexpr size_t kLongestRun = 16;
  std::string result;
  size_t run = 0;
  for (const char character : text) {
    run = character == '`' ? run + 1 : 0;
    if (run > 1 && run % kLongestRun == 1) result += ' ';
    result += character;
  }
  return result;
}

}  // namespace

std::string oneLine(std::string_view text, size_t maxBytes) {
  std::string line = shortened(trimmed(text), maxBytes);
  std::ranges::replace_if(
      line, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  return shortened(withoutControls(line), maxBytes);
}

std::string escapeMarkup(std::string_view text) {
  std::string result;
  for (const char character : withoutControls(text)) {
    if (std::string_view("&<>\"'").find(character) == std::string_view::npos) {
      result += character;
    } else {
      result += fmt::format("&#{};", static_cast<int>(character));
    }
  }
  return result;
}

std::string jsonString(std::string_view text) { return jsonLine(withoutControls(text)); }

std::string cppString(std::string_view text) {
  std::string literal = "\"";
  for (const char character : oneLine(text)) {
    if (character == '"' || character == '\\' || character == '?') literal += '\\';
    literal += character;
  }
  return literal + '"';
}

std::string codeSpan(std::string_view text, size_t maxBytes) {
  const std::string line = withShortBacktickRuns(oneLine(text, maxBytes));
  if (line.empty()) return "(none)";
  const std::string fence = fenceFor(line, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", line);
}

std::string codeCell(std::string_view text, size_t maxBytes) {
  std::string cell;
  for (const char character : codeSpan(text, maxBytes)) {
    if (character == '|') cell += '\\';
    cell += character;
  }
  return cell;
}

std::string codeBlock(std::string_view text, size_t maxBytes) {
  const std::string body =
      withShortBacktickRuns(shortened(withoutControls(trimmed(text)), maxBytes));
  return fmt::format("{0}text\n{1}\n{0}\n", fenceFor(body, 3), body);
}

std::string folded(std::string_view title, std::string_view markdown) {
  return fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", title, markdown);
}

}  // namespace gb10
