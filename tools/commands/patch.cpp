#include "fixtures/cubin/patch.h"

#include <fmt/format.h>

#include "fixtures/cubin/container_patch.h"
#include "fixtures/cubin/cubin.h"
#include "fixtures/cubin/image.h"
#include "fixtures/cubin/limits.h"
#include "reports/render/escape.h"
#include "support/error.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/cli/command.h"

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
    arguments.requiredText("in", input_, "IN",
                           "A cubin; or, with --to alone, a fatbin, a program or a library");
    arguments.requiredText("-o,--output", output_, "OUT", "The file to write; it may be IN");
    arguments.text("--to", target_, "TARGET", "Relabel it for this target, such as sm_121a");
    arguments.text("--from", source_, "TARGET",
                   "In a fatbin or a library: relabel the cubins of this target, even where "
                   "other code loads");
    arguments.flag("--grow", mayGrow_,
                   "In a fatbin or a library: let the file get longer if a packed cubin does not "
                   "fit its place");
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
    const MappedFile input(input_);
    const std::vector<std::string> warnings = looksLikeCubin(input.bytes())
                                                  ? patchLoneCubin(input.bytes())
                                                  : patchContainer(input.bytes());
    for (const std::string& warning : warnings) printTo(stderr, "gb10-cts: warning: {}\n", warning);
    return Exit::kPass;
  }

 private:
  /// The listing must not end up inside an image that goes to a pipe.
  std::FILE* listing() const { return isStandardOutput(output_) ? stderr : stdout; }

  template <class Work>
  auto namingInput(Work work) const {
    try {
      return work();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", input_, oneLine(error.what())));
    }
  }

  /// Such a result seldom works, so it must not take the place of a file that does.
  void requireCopyAcrossGenerations(Target source) const {
    if (!steps_.target || steps_.target->generation() == source.generation()) return;
    try {
      requireOtherFile(output_, input_);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}. Code for {} is not likely to work as {}", error.what(),
                                   source.name(), steps_.target->name()));
    }
  }

  /// These two give the warnings.
  std::vector<std::string> patchLoneCubin(ByteView image) const {
    if (!source_.empty() || mayGrow_)
      throw InputError("--from and --grow are for a fatbin or a library, and this is one cubin");
    const PatchResult result = namingInput([&] {
      if (image.size() > kMaxImageBytes)
        throw InputError(fmt::format("past the limit of {} MiB", kMaxImageBytes >> 20));
      return patchCubin(image, steps_);
    });
    requireCopyAcrossGenerations(readCubin(image).target);
    writeFileAtomically(output_, asText(result.image));
    for (const ByteChange& change : result.changes) {
      printTo(listing(), "{:#08x}..{:#08x}  {:02x} -> {:02x}  {}\n", change.offset,
              change.offset + change.after.size() - 1, fmt::join(change.before, " "),
              fmt::join(change.after, " "), oneLine(change.what));
    }
    printTo(listing(), "{}: {}, {}\n", output_, readCubin(result.image).target.name(),
            counted(result.changes.size(), "changed byte range"));
    return result.warnings;
  }

  std::vector<std::string> patchContainer(ByteView file) const {
    const std::optional<Target> from = targetOf("--from", source_);
    const ContainerPatch result = namingInput([&] {
      if (findImages(file).format == "ptx")
        throw InputError("not a cubin but PTX. Edit its .target line instead");
      if (withoutCupysHash(file).size() < file.size()) {
        throw InputError(
            "it is from CuPy's cache, whose hash a patch would spoil. To get its cubin out, use "
            "gb10-cts inspect --extract");
      }
      if (hasEdits() || steps_.smByteOnly) {
        throw InputError(
            "not a cubin, so it takes --to alone. To get its cubins out, use gb10-cts inspect "
            "--extract");
      }
      return retargetContainer(file, {*steps_.target, from, mayGrow_});
    });
    if (from) requireCopyAcrossGenerations(*from);
    const std::filesystem::perms permissions = std::filesystem::status(input_).permissions();
    writeFileAtomically(output_, asText(result.file));
    if (!isStream(output_)) {
      std::filesystem::permissions(output_, permissions & std::filesystem::perms::owner_exec,
                                   std::filesystem::perm_options::add);
    }
    const Target to = *steps_.target;
    if (result.images.empty()) {
      printTo(listing(),
              "{}: unchanged, since it has code that {} loads. To relabel cubins all the same, "
              "name their target with --from.\n",
              output_, Target{to.sm}.name());
      return {};
    }
    size_t kernels = 0;
    for (const auto& image : result.images) kernels += image.kernels;
    const Target source = result.images.front().from;
    printTo(
        listing(),
        "{}: {} with {} relabelled from {} to {}. No instruction, PTX or host code has changed.\n",
        output_, counted(result.images.size(), "cubin"), counted(kernels, "kernel"), source.name(),
        to.name());
    if (result.file.size() != file.size())
      printTo(listing(), "It has grown by {}.\n",
              counted(result.file.size() - file.size(), "byte"));
    if (source.generation() == 12 && to.generation() == 12) {
      printTo(
          listing(),
          "Known: a GB10 is meant to run sm_120 and sm_120f code, and where libraries ship both "
          "sm_120a and sm_121a, nine kernels in ten have the same machine code.\n"
          "Not known: whether these kernels do. NVIDIA does not promise that they work, and no "
          "GB10 has run such a file.\n");
    }
    printTo(listing(),
            "Host code that tests the compute capability may still refuse the device. Check the "
            "results.\n");
    return {result.warnings.begin(), result.warnings.end()};
  }

  static std::optional<Target> targetOf(std::string_view option, const std::string& text) {
    try {
      return text.empty() ? std::nullopt : std::optional(Target::parse(text));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", option, error.what()));
    }
  }

  bool hasEdits() const {
    return steps_.marker || !steps_.defineSymbols.empty() || !steps_.dropInfoRecords.empty() ||
           !steps_.zeroInfoRecords.empty() || !steps_.setCompat.empty();
  }

  void parseSteps() {
    if (steps_.smByteOnly && target_.empty()) throw InputError("--sm-byte-only needs --to");
    steps_.target = targetOf("--to", target_);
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
    if (!steps_.target && !hasEdits())
      throw InputError("patch: give --to or another edit. See --help.");
  }

  std::string input_;
  std::string output_;
  std::string target_;
  std::string source_;
  std::string marker_;
  std::vector<std::string> dropped_;
  std::vector<std::string> zeroed_;
  std::vector<std::string> compat_;
  bool mayGrow_ = false;
  PatchSteps steps_;
};

const bool kAdded =
    addCommand<PatchCommand>("patch", "Retarget a cubin or a library, or edit a cubin's metadata");

}  // namespace
}  // namespace gb10
