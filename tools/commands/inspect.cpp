#include "tools/inspect/inspect.h"

#include <fmt/core.h>

#include "reports/render/escape.h"
#include "support/error.h"
#include "support/text.h"
#include "tools/cli/command.h"
#include "tools/inspect/survey.h"
#include "tools/inspect/wheel.h"

namespace gb10 {
namespace {

class InspectCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("path", paths_, "PATH",
                    "A cubin, PTX, a fatbin, a program, a .so, .o or .a file, a wheel, or a folder "
                    "of any of them");
    arguments.text(
        "--for", device_, "TARGET",
        "Say which kernels work on this device, such as sm_121, and what to do about the rest");
    arguments.flag("--strict", isStrict_,
                   "With --for: exit 1 if any kernel is lost, emptied or past a limit");
    arguments.flag("--gpu-only", judgesGpuCodeOnly_,
                   "With --for: do not ask whether the files start, by their CPU and libraries");
    arguments.flag("--images", options_.listsImages,
                   "List every image, not just a summary by target");
    arguments.flag("--kernels", options_.listsKernels,
                   "List every image's kernels and their resources");
    arguments.flag("--json", printsJson_, "Print JSON, with every image");
    arguments.text("--extract", options_.extractFolder, "DIR",
                   "Write each cubin and PTX image of one file there");
    arguments.footer(
        "Exit status: 1 if a file cannot start or has lost all its kernels, or --strict objects;\n"
        "2 if there is no CUDA code that can be read; 3 if one file of several is damaged, or the\n"
        "answer is cannot_tell with --strict or for one file whose visible kernels are all lost.");
  }

  Exit run() override {
    if (paths_.empty()) throw InputError("inspect: give a file, a folder or a wheel. See --help.");
    if (isStrict_ && device_.empty()) throw InputError("--strict needs --for");
    if (isStream(options_.extractFolder))
      throw InputError(fmt::format("--extract {}: name a folder", options_.extractFolder));
    options_.listsImages |= options_.listsKernels;
    if (!device_.empty()) chooseDevice();
    std::error_code ignored;
    if (paths_.size() > 1 || std::filesystem::is_directory(paths_[0], ignored))
      return inspectMany();
    const auto file = std::make_shared<const MappedFile>(paths_[0]);
    return looksLikeZip(file->bytes()) ? inspectMany()
                                       : inspectOne({.file = paths_[0], .bytes = file});
  }

 private:
  void chooseDevice() {
    try {
      // A suffix belongs to code, not to a device: sm_121a means the device that it runs on.
      options_.device = Target{Target::parse(device_).sm};
    } catch (const InputError& error) {
      throw InputError(fmt::format("--for: {}", error.what()));
    }
    if (!judgesGpuCodeOnly_) options_.machine = HostMachine::thisOne();
    options_.rules = &LaunchRules::of(options_.device->sm);
    try {
      options_.assembler.emplace();
    } catch (const EnvironmentError&) {
      // The answer for each PTX file says that it was not checked.
      return;
    }
  }

  template <class Findings>
  void print(const Findings& findings) const {
    if (!printsJson_) return printAsText(findings, options_);
    printAsJson(findings, options_);
    fmt::print("\n");
  }

  bool fails(const Inspection& file) const {
    return !file.starts() ||
           (isStrict_ ? file.answer() >= Answer::kPartlyEmptied : file.fates.hasOnlyLostKernels());
  }

  Exit inspectOne(Inspection inspection) const {
    try {
      inspectFile(inspection, inspection.file, options_);
      if (inspection.host) inspection.host->package = Packages().ownerOf(inspection.file, {});
      judgeHostSides({&inspection}, options_);
      if (inspection.starts()) requireImages(inspection.contents);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", inspection.file, oneLine(error.what())));
    }
    print(inspection);
    if (!options_.device) return Exit::kPass;
    const KernelFates& fates = inspection.fates;
    if (fails(inspection)) return Exit::kFail;
    const bool hasLostSome = fates.count(Casualty::Kind::kLost) > 0;
    if (fates.answer() == Answer::kCannotTell && (isStrict_ || hasLostSome))
      return Exit::kIncomplete;
    return inspection.loadableModules == 0 ? Exit::kFail : Exit::kPass;
  }

  /// Says why there may be none, where something shows that.
  void requireCode(const Survey& found) const {
    std::vector<Survey::Remark> remarks = found.damaged;
    remarks.insert(remarks.end(), found.unread.begin(), found.unread.end());
    const char* const what = remarks.empty() ? "" : " that can be read";
    for (const auto& [name, package] : found.packages) {
      for (const Inspection& file : package.files) {
        if (!file.images.empty() || file.answer() != Answer::kNoKernels) return;
        remarks.push_back({file.file, file.host->note});
      }
    }
    throw InputError(fmt::format("no CUDA code{} in {}{}", what, oneLine(join(paths_, ", "), 400),
                                 remarks.empty() ? ""
                                                 : fmt::format(": {}: {}", oneLine(remarks[0].file),
                                                               oneLine(remarks[0].cause))));
  }

  Exit inspectMany() const {
    if (!options_.extractFolder.empty())
      throw InputError("--extract takes one file, and no folder or wheel");
    const Survey found = survey(paths_, options_);
    requireCode(found);
    print(found);
    bool hasDoubt = false;
    for (const auto& [name, package] : found.packages) {
      if (std::ranges::any_of(package.files, [&](const Inspection& file) { return fails(file); }))
        return Exit::kFail;
      hasDoubt |= package.answer() == Answer::kCannotTell;
    }
    return !found.damaged.empty() || (isStrict_ && hasDoubt) ? Exit::kIncomplete : Exit::kPass;
  }

  std::vector<std::string> paths_;
  std::string device_;
  InspectOptions options_;
  bool isStrict_ = false;
  bool judgesGpuCodeOnly_ = false;
  bool printsJson_ = false;
};

const bool kAdded = addCommand<InspectCommand>(
    "inspect",
    "Show what GPU code files or a whole environment hold, and whether it runs on a device");

}  // namespace
}  // namespace gb10
