// Arguments from a signature in text.

#include <fmt/core.h>

#include "fixtures/cubin/kernel_names.h"
#include "fixtures/probe_file/formula.h"
#include "support/text.h"
#include "tools/new_probe/draft.h"

namespace gb10::starter {
namespace {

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

std::optional<Draft> argumentsFromTriton(const TritonRecord& triton, size_t count) {
  Draft arguments = Draft::array();
  for (const TritonRecord::Argument& argument : triton.arguments) {
    std::string name = argument.name;
    if (!probe_file::isIdentifier(name) || name == "i")
      name = fmt::format("arg{}", arguments.size());
    const std::string& type = argument.type;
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
