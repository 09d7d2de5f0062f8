#include "fixtures/cubin/patch.h"

#include <fmt/format.h>

#include "fixtures/cubin/cubin.h"
#include "fixtures/cubin/limits.h"
#include "reports/render/escape.h"
#include "support/error.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/cli/command.h"
#include "tools/inspect/inspect.h"

namespace gb10 {
namespace {

/// Reads the two numbers of LEFT=RIGHT.
std::pair<uint64_t, uint64_t> parsePair(std::string_view option, std::string_view text,
                                        uint64_t maxLeft, uint64_t maxRight) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(fmt::format("{}: '{}' is not two numbers with = between them", option, text));
  }
  return {parseNumber(option, text.substr(0, equals), 0, maxLeft),
          parseNumber(option, text.substr(equals + 1), 0, maxRight)};
}

std::vector<uint8_t> parseIds(std::string_view option, const std::vector<std::string>& lists) {
  std::vector<uint8_t> ids;
  for (const std::string& id : split(join(lists, ","), ',')) {
    ids.push_back(parseNumber(option, trimmed(id), 0, UINT8_MAX));
  }
  return ids;
}

class PatchCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("in", input_, "IN", "The cubin to read");
    arguments.requiredText("-o,--output", output_, "OUT", "The cubin to write; it may be IN");
    arguments.text("--to", target_, "TARGET", "Relabel it for this target, such as sm_121a");
    arguments.flag("--sm-byte-only", steps_.smByteOnly,
                   "With --to: change only the SM number in the ELF header");
    arguments.texts("--define-symbol", steps_.defineSymbols, "NAME",
                    "Make an undefined weak symbol global and absolute");
    arguments.texts("--drop-info", dropped_, "ID,...",
                    "Remove these .nv.info records of each kernel");
    arguments.texts("--zero-info", zeroed_, "ID,...", "Overwrite them with zeros instead");
    arguments.texts("--set-compat", compat_, "ID=VALUE", "Set a record of .nv.compat");
    arguments.text("--replace-constant", marker_, "OLD=NEW",
                   "Replace a 32-bit immediate operand in the instructions");
  }

  Exit run() override {
    parseSteps();
    const PatchResult result = patch(readFile(input_, kMaxImageBytes));
    // The listing must not end up inside an image that goes to a pipe.
    std::FILE* const listing = isStandardOutput(output_) ? stderr : stdout;
    writeFileAtomically(output_, asText(result.image));
    for (const ByteChange& change : result.changes) {
      printTo(listing, "{:#08x}..{:#08x}  {:02x} -> {:02x}  {}\n", change.offset,
              change.offset + change.after.size() - 1, fmt::join(change.before, " "),
              fmt::join(change.after, " "), oneLine(change.what));
    }
    printTo(listing, "{}: {}, {} changed byte range{}\n", output_,
            readCubin(result.image).target.name(), result.changes.size(),
            result.changes.size() == 1 ? "" : "s");
    for (const std::string& warning : result.warnings) {
      printTo(stderr, "gb10-cts: warning: {}\n", warning);
    }
    return Exit::kPass;
  }

 private:
  void parseSteps() {
    if (steps_.smByteOnly && target_.empty()) throw InputError("--sm-byte-only needs --to");
    try {
      if (!target_.empty()) steps_.target = Target::parse(target_);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--to: {}", error.what()));
    }
    steps_.dropInfoRecords = parseIds("--drop-info", dropped_);
    steps_.zeroInfoRecords = parseIds("--zero-info", zeroed_);
    for (const std::string& text : compat_) {
      const auto [id, value] = parsePair("--set-compat", text, UINT8_MAX, UINT64_MAX);
      steps_.setCompat.push_back({static_cast<uint8_t>(id), value});
    }
    if (!marker_.empty()) {
      const auto [before, after] = parsePair("--replace-constant", marker_, UINT32_MAX, UINT32_MAX);
      steps_.marker = {static_cast<uint32_t>(before), static_cast<uint32_t>(after)};
    }
    if (!steps_.target && !steps_.marker && steps_.defineSymbols.empty() &&
        steps_.dropInfoRecords.empty() && steps_.zeroInfoRecords.empty() &&
        steps_.setCompat.empty()) {
      throw InputError("patch: give --to or another edit. See --help.");
    }
  }

  PatchResult patch(std::string_view image) const {
    if (!looksLikeCubin(asBytes(image))) {
      throw InputError(
          fmt::format("{}: {}", input_,
                      image.empty() ? "the file is empty"
                                    : "not a cubin. To get the cubins out of a fatbin, a program "
                                      "or a library, use gb10-cts inspect --extract"));
    }
    try {
      return patchCubin(asBytes(image), steps_);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", input_, oneLine(error.what())));
    }
  }

  std::string input_;
  std::string output_;
  std::string target_;
  std::string marker_;
  std::vector<std::string> dropped_;
  std::vector<std::string> zeroed_;
  std::vector<std::string> compat_;
  PatchSteps steps_;
};

const bool kAdded = addCommand<PatchCommand>(
    "patch", "Retarget a cubin or edit its metadata, and list each change");

}  // namespace
}  // namespace gb10
