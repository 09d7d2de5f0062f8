// Arguments from DWARF, which has the names of the parameters and the fields of their structs.

#include <fmt/core.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/LEB128.h>

#include "fixtures/cubin/elf.h"
#include "fixtures/probe_file/formula.h"
#include "tools/new_probe/draft.h"

namespace gb10::starter {
namespace {

namespace dwarf = llvm::dwarf;
using llvm::DWARFDie;

/// A probe file may be nested only so deep, and a list of more fields would be of no use.
constexpr int kMostDepth = 8;
constexpr uint64_t kMostExpanded = 16;

struct Type {
  /// Sees through typedefs and qualifiers.
  static Type of(const DWARFDie& owner) {
    Type type{owner.getAttributeValueAsReferencedDie(dwarf::DW_AT_type)};
    for (int step = 0; step < 100 && type.die && type.isAlias(); ++step) {
      type.isConst |= type.die.getTag() == dwarf::DW_TAG_const_type;
      type.die = type.die.getAttributeValueAsReferencedDie(dwarf::DW_AT_type);
    }
    return type;
  }

  bool is(dwarf::Tag tag) const { return die && die.getTag() == tag; }
  bool isAlias() const {
    return is(dwarf::DW_TAG_typedef) || is(dwarf::DW_TAG_const_type) ||
           is(dwarf::DW_TAG_volatile_type) || is(dwarf::DW_TAG_restrict_type);
  }
  bool isStruct() const { return is(dwarf::DW_TAG_structure_type) || is(dwarf::DW_TAG_class_type); }
  std::string name() const { return die ? dwarf::toString(die.find(dwarf::DW_AT_name), "") : ""; }

  uint64_t elements() const {
    uint64_t count = 1;
    for (const DWARFDie& range : die.children())
      count *= dwarf::toUnsigned(range.find(dwarf::DW_AT_count), 1);
    return count;
  }

  uint64_t bytes(int depth = 0) const {
    if (!die || depth > kMostDepth) return 0;
    if (is(dwarf::DW_TAG_array_type)) return elements() * of(die).bytes(depth + 1);
    return dwarf::toUnsigned(die.find(dwarf::DW_AT_byte_size), sizeof(uint64_t));
  }

  /// Its name in a probe file, or empty.
  std::string number() const {
    if (is(dwarf::DW_TAG_enumeration_type)) return fmt::format("s{}", 8 * bytes());
    return std::string(typeNamed(name()));
  }

  /// The same for what a pointer to it is a buffer of: float for float4.
  std::string element(int depth = 0) const {
    if (!number().empty() || depth > kMostDepth) return number();
    if (is(dwarf::DW_TAG_array_type)) return of(die).element(depth + 1);
    return isStruct() && die.hasChildren() ? of(die.getFirstChild()).element(depth + 1) : "";
  }

  DWARFDie die;
  bool isConst = false;
};

struct Field {
  Draft draft;
  uint64_t alignment = 1;
};

std::string nameOf(const DWARFDie& die, size_t position) {
  const std::string name = dwarf::toString(die.find(dwarf::DW_AT_name), "");
  if (name.starts_with("__b_")) return fmt::format("base{}", position);
  return probe_file::isIdentifier(name) && name != "i" ? name : fmt::format("arg{}", position);
}

/// Nothing for a bit field.
std::optional<uint64_t> offsetOf(const DWARFDie& member) {
  const auto place = member.find(dwarf::DW_AT_data_member_location);
  if (!place || member.find(dwarf::DW_AT_bit_size)) return std::nullopt;
  const auto block = place->getAsBlock();
  if (!block) return dwarf::toUnsigned(place, 0);
  if (block->size() < 2 || block->front() != dwarf::DW_OP_plus_uconst) return std::nullopt;
  return llvm::decodeULEB128(block->data() + 1, nullptr, block->end());
}

/// DWARF has offsets but no alignments. Gives the field the least that pads `end` to `offset`.
bool alignToReach(Field& field, uint64_t end, uint64_t offset) {
  for (uint64_t alignment = field.alignment; alignment <= 256; alignment *= 2) {
    if ((end + alignment - 1) / alignment * alignment != offset) continue;
    if (alignment == field.alignment) return true;
    // On a buffer, the key is about its memory and not about its address's place.
    if (field.draft.contains("count")) return false;
    field.draft["align"] = field.alignment = alignment;
    return true;
  }
  return false;
}

Field fieldOf(const std::string& name, const Type& type, int depth);

/// Nothing where no list of fields has its layout.
std::optional<Field> structOf(const std::string& name, const Type& type, int depth) {
  Field whole{{{"name", name}, {"type", "struct"}, {"fields", Draft::array()}}};
  uint64_t end = 0;
  for (const DWARFDie& member : type.die.children()) {
    if (member.getTag() != dwarf::DW_TAG_member) continue;
    const Type memberType = Type::of(member);
    const std::string memberName = nameOf(member, whole.draft["fields"].size());
    // An empty base takes no room.
    if (memberName.starts_with("base") && memberType.isStruct() && !memberType.die.hasChildren())
      continue;
    Field field = fieldOf(memberName, memberType, depth + 1);
    const std::optional<uint64_t> offset = offsetOf(member);
    if (!offset || !alignToReach(field, end, *offset)) return std::nullopt;
    end = *offset + memberType.bytes();
    whole.alignment = std::max(whole.alignment, field.alignment);
    whole.draft["fields"].push_back(std::move(field.draft));
  }
  if (end == 0 || !alignToReach(whole, end, type.bytes())) return std::nullopt;
  return whole;
}

Field fieldOf(const std::string& name, const Type& type, int depth) {
  if (!type.number().empty()) return {scalarDraft(name, type.number()), type.bytes()};
  if (type.name() == "CUtensorMap_st") return {tensorMapDraft(name), 128};
  if (type.is(dwarf::DW_TAG_pointer_type)) {
    const Type target = Type::of(type.die);
    if (target.name() != "CUtensorMap_st")
      return {bufferDraft(name, target.element(), target.isConst), sizeof(uint64_t)};
    Draft map = tensorMapDraft(name);
    map["by_pointer"] = true;
    return {map, sizeof(uint64_t)};
  }
  if (type.is(dwarf::DW_TAG_array_type) && type.elements() > 0 && depth < kMostDepth) {
    const Type element = Type::of(type.die);
    if (!element.number().empty())
      return {scalarDraft(name, element.number(), type.elements()), element.bytes()};
    Field array{{{"name", name}, {"type", "struct"}}};
    for (uint64_t index = 0; index < type.elements() && type.elements() <= kMostExpanded; ++index) {
      Field item = fieldOf(fmt::format("{}{}", name, index), element, depth + 1);
      array.alignment = item.alignment;
      array.draft["fields"].push_back(std::move(item.draft));
    }
    if (array.draft.contains("fields")) return array;
  }
  if (type.isStruct() && depth < kMostDepth) {
    if (std::optional<Field> whole = structOf(name, type, depth)) return std::move(*whole);
  }
  // No kernel takes more, so damaged information cannot ask for more.
  return {scalarDraft(name, "u8", std::min<uint64_t>(type.bytes(), UINT16_MAX))};
}

}  // namespace

std::optional<Draft> argumentsFromDebugInformation(ByteView cubin, const KernelInfo& kernel) {
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
  const ElfFile file(cubin, ElfFile::Symbols::kSkip);
  for (const ElfSection& section : file.sections) {
    if (section.name == ".debug_info" || section.name == ".debug_abbrev" ||
        section.name == ".debug_str")
      sections[section.name.substr(1)] =
          llvm::MemoryBuffer::getMemBufferCopy(asText(section.bytes));
  }
  const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
  const auto context = llvm::DWARFContext::create(sections, sizeof(uint64_t), true, ignore, ignore);
  for (const auto& unit : context->compile_units()) {
    for (const DWARFDie& function : unit->getUnitDIE(false).children()) {
      const auto symbol =
          function.find({dwarf::DW_AT_MIPS_linkage_name, dwarf::DW_AT_linkage_name});
      if (function.getTag() != dwarf::DW_TAG_subprogram ||
          dwarf::toString(symbol, "") != kernel.name)
        continue;
      Draft arguments = Draft::array();
      for (const DWARFDie& parameter : function.children()) {
        if (parameter.getTag() != dwarf::DW_TAG_formal_parameter) continue;
        arguments.push_back(
            fieldOf(nameOf(parameter, arguments.size()), Type::of(parameter), 0).draft);
      }
      if (arguments.size() == kernel.parameters.size()) return arguments;
    }
  }
  return std::nullopt;
}

}  // namespace gb10::starter
