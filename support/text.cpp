#include "support/text.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include <fmt/format.h>
#include <fnmatch.h>

#include "support/error.h"

namespace gb10 {
namespace {

bool matchesAny(std::string_view patterns, const std::string& text) {
  return std::ranges::any_of(split(patterns, ':'), [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  });
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlank) - first + 1);
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return lower;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  std::string changed;
  size_t copied = 0;
  for (size_t at = 0; (at = text.find(part, copied)) != std::string::npos;
       copied = at + part.size())
    changed.append(text, copied, at - copied).append(by);
  return changed.append(text, copied);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

std::vector<std::string> itemsOfList(std::string_view text, size_t open) {
  std::vector<std::string> items(1);
  for (int depth = 0; const char letter : text.substr(open + 1)) {
    if (contains("(<{[", {&letter, 1})) ++depth;
    if (contains(")>}]", {&letter, 1}) && --depth < 0) break;
    if (letter == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  for (std::string& item : items) item = trimmed(item);
  std::erase(items, "");
  return items;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shortened(std::string_view text, size_t maxBytes) {
  if (text.size() <= maxBytes) return std::string(text);
  while (maxBytes > 0 && (text[maxBytes] & 0xC0) == 0x80) --maxBytes;
  return std::string(text.substr(0, maxBytes)).append("...");
}

std::string shellQuoted(std::string_view word) {
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

bool matchesFilter(std::string_view filter, std::string_view text) {
  const std::string subject(text);
  const size_t minus = filter.find('-');
  if (minus == std::string_view::npos) return matchesAny(filter, subject);
  return (minus == 0 || matchesAny(filter.substr(0, minus), subject)) &&
         !matchesAny(filter.substr(minus + 1), subject);
}

uint64_t parseNumber(std::string_view what, std::string_view text, uint64_t min, uint64_t max) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  const std::string_view digits = text.substr(hexadecimal ? 2 : 0);
  uint64_t value = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, hexadecimal ? 16 : 10);
  if (error != std::errc() || stop != end || value < min || value > max) {
    throw InputError(fmt::format("{}: '{}' is not a whole number from {} to {}", what,
                                 shortened(text, 40), min, max));
  }
  if (!hexadecimal && digits.size() > 1 && digits.front() == '0') {
    throw InputError(
        fmt::format("{}: '{}' could be octal or decimal; leave out the leading zero", what, text));
  }
  return value;
}

std::optional<std::string> environmentVariable(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

bool environmentFlag(const char* name) {
  const std::string value = lowerCase(environmentVariable(name).value_or("0"));
  return value != "0" && value != "false" && value != "no" && value != "off";
}

}  // namespace gb10
