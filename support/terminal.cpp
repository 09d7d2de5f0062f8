#include "support/terminal.h"

#include <algorithm>

#include "support/text.h"

namespace gb10 {
namespace {

/// The length of the unprintable UTF-8 character with which the text starts, or 0.
size_t unprintableBytes(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0x80) return (first < ' ' && first != '\n' && first != '\t') || first == 0x7F ? 1 : 0;
  constexpr std::pair<std::string_view, std::string_view> kRanges[] = {
      {"\xC2\x80", "\xC2\x9F"},          // C1 controls
      {"\xE2\x80\xA8", "\xE2\x80\xAE"},  // line separators, embeddings and overrides
      {"\xE2\x81\xA6", "\xE2\x81\xA9"},  // isolates
      {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}};
  for (const auto& [low, high] : kRanges) {
    const std::string_view character = text.substr(0, low.size());
    if (low <= character && character <= high) return low.size();
  }
  return 0;
}

}  // namespace

std::string withoutControls(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const size_t skipped = unprintableBytes(text);
    if (skipped == 0) {
      result += text.front();
    } else {
      result += "\xEF\xBF\xBD";
    }
    text.remove_prefix(std::max<size_t>(skipped, 1));
  }
  return result;
}

std::string shellPath(const std::string& path) {
  if (path.starts_with("~/")) return "~/" + shellQuoted(path.substr(2));
  return shellQuoted(path.starts_with('-') ? "./" + path : path);
}

}  // namespace gb10
