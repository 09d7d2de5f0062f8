#include "tools/targets/ptx_opcode.h"

#include <algorithm>
#include <charconv>

#include "support/text.h"

namespace gb10 {
namespace {

constexpr unsigned kMaxSmallNumber = 1024;

constexpr std::pair<std::string_view, unsigned> kTypeBits[] = {
    {"pred", 1}, {"b1", 1},    {"b8", 8},    {"b16", 16}, {"b32", 32}, {"b64", 64}, {"b128", 128},
    {"s2", 2},   {"s4", 4},    {"s8", 8},    {"s16", 16}, {"s32", 32}, {"s64", 64}, {"u2", 2},
    {"u4", 4},   {"u8", 8},    {"u16", 16},  {"u32", 32}, {"u64", 64}, {"f16", 16}, {"bf16", 16},
    {"f32", 32}, {"tf32", 32}, {"f64", 64},  {"e4m3", 8}, {"e5m2", 8}, {"e2m3", 8}, {"e3m2", 8},
    {"e2m1", 4}, {"ue8m0", 8}, {"ue4m3", 8}, {"s2f6", 8}};

}  // namespace

PtxOpcode::PtxOpcode(std::string_view spelling) : text(spelling), words(split(spelling, '.')) {
  std::ranges::copy_if(words, std::back_inserter(types),
                       [](const std::string& word) { return bitsOfType(word) != 0; });
}

bool PtxOpcode::is(std::string_view name) const {
  return text.starts_with(name) &&
         (text.size() == name.size() || text[name.size()] == '.' || text[name.size()] == ':');
}

bool PtxOpcode::has(std::string_view word) const {
  return std::ranges::find(words, word) != words.end();
}

std::string_view PtxOpcode::wordStarting(std::string_view start) const {
  for (const std::string& word : words) {
    if (word.starts_with(start)) return word;
  }
  return {};
}

bool PtxOpcode::isSameAs(const PtxOpcode& other) const {
  // The order of two layouts or two state spaces says which operand has which.
  const auto ordered = [](const PtxOpcode& opcode) {
    std::vector<std::string> kept = opcode.words;
    std::erase_if(kept, [](const std::string& word) {
      return word != "row" && word != "col" && word != "global" && !word.starts_with("shared");
    });
    return kept;
  };
  return types == other.types && ordered(*this) == ordered(other) &&
         std::ranges::is_permutation(words, other.words) && (words.empty() || other.is(words[0]));
}

unsigned bitsOfType(std::string_view word) {
  const unsigned count = word.ends_with("x2") ? 2 : word.ends_with("x4") ? 4 : 1;
  if (count > 1) word.remove_suffix(2);
  for (const auto& [name, bits] : kTypeBits) {
    if (name == word) return bits * count;
  }
  return 0;
}

unsigned smallNumberAt(std::string_view text) {
  unsigned number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number <= kMaxSmallNumber ? number : 0;
}

bool isNameCharacter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

}  // namespace gb10
