// Arguments from a signature in text.

#include <fmt/core.h>

#include "fixtures/cubin/kernel_names.h"
#include "fixtures/probe_file/formula.h"
#include "support/text.h"
#include "tools/new_probe/draft.h"

namespace gb10::starter {
namespace {

/// The items between the parenthesis at `open` and the one that closes it.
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

std::vector<std::string> typesInSymbol(const std::string& symbol) {
  const std::string text = demangled(symbol);
  for (size_t depth = 0, at = text.size(); text.ends_with(')') && at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return itemsOfList(text, at);
  }
  return {};
}

Draft argumentOfType(const std::string& name, const std::string& type, size_t bytes) {
  const std::string plain(trimmed(replaced(replaced(type, " const", ""), " restrict", "")));
  if (plain == "CUtensorMap_st") return tensorMapDraft(name);
  if (plain.ends_with('*')) {
    return bufferDraft(name, typeNamed(plain.substr(0, plain.size() - 1)),
                       contains(type, " const*"));
  }
  return typeNamed(plain).empty() ? bytesDraft(name, bytes) : scalarDraft(name, typeNamed(plain));
}

}  // namespace

Draft argumentsFromSymbol(const KernelInfo& kernel, size_t count) {
  std::vector<std::string> types = typesInSymbol(kernel.name);
  if (types.size() != count) types.assign(count, "");
  Draft arguments = Draft::array();
  for (size_t index = 0; index < count; ++index) {
    arguments.push_back(
        argumentOfType(fmt::format("arg{}", index), types[index], kernel.parameters[index].size));
  }
  return arguments;
}

std::optional<Draft> argumentsFromTriton(const Path& image, size_t count) {
  const std::string text = readFileIfAny(Path(image).replace_extension(".ttir"));
  const size_t open = text.find('(', text.find("tt.func public @"));
  if (open == text.npos) return std::nullopt;
  Draft arguments = Draft::array();
  // Such as: %x_ptr: !tt.ptr<f32> {tt.divisibility = 16 : i32} loc("x_ptr")
  for (const std::string& item : itemsOfList(text, open)) {
    const std::vector<std::string> words = split(item, ' ');
    if (words.size() < 2) return std::nullopt;
    std::string name = words[0].substr(1, words[0].size() - 2);
    if (!probe_file::isIdentifier(name) || name == "i")
      name = fmt::format("arg{}", arguments.size());
    const std::string& type = words[1];
    if (type.starts_with("!tt.tensordesc")) {
      arguments.push_back(tensorMapDraft(name));
    } else if (type.starts_with("!tt.ptr<")) {
      const size_t start = type.find('<') + 1;
      arguments.push_back(bufferDraft(
          name, typeNamed(type.substr(start, type.find_first_of(",>") - start)), false));
    } else if (!typeNamed(type).empty()) {
      arguments.push_back(scalarDraft(name, typeNamed(type)));
    }
  }
  return arguments.size() == count ? std::optional(arguments) : std::nullopt;
}

}  // namespace gb10::starter
