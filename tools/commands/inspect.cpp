#include "tools/inspect/inspect.h"

#include <set>

#include <fmt/core.h>

#include "fixtures/cubin/device_fit.h"
#include "fixtures/golden/shared_memory.h"
#include "reports/render/escape.h"
#include "support/error.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/text_file.h"
#include "tools/cli/command.h"

namespace gb10 {
namespace {

/// Unpacking is what takes time, so --for alone looks only at what the driver might pick.
bool needsKernels(const InspectedImage& inspected, const Inspection& inspection) {
  if (inspection.listsKernels || inspection.images.size() == 1) return true;
  if (!inspection.device || inspected.refusal) return false;
  return inspected.image.kind == GpuImage::Kind::kCubin ||
         !inspection.modulesWithCubin.contains(inspected.image.module);
}

void addKernels(InspectedImage& inspected, const Inspection& inspection) {
  for (KernelInfo& info : readKernels(inspected.image)) {
    InspectedKernel kernel{.info = std::move(info)};
    if (inspection.device) {
      kernel.limitsPassed =
          limitsPassed(kernel.info, inspection.device->sm, inspection.sharedLimit);
      const auto refusal = whyLookupIsRefused(kernel.info, inspection.device->sm);
      if (refusal && !inspected.refusal) kernel.limitsPassed.push_back(*refusal);
    }
    if (inspection.listsKernels || !kernel.limitsPassed.empty()) {
      inspected.kernels.push_back(std::move(kernel));
    }
  }
}

class InspectCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("file", file_, "FILE",
                           "A cubin, PTX, a fatbin, a program, or a .so, .o or .a file");
    arguments.text(
        "--for", device_, "TARGET",
        "Say what loads on this device, such as sm_121, and flag kernels past its limits");
    arguments.flag("--images", listsImages_, "List every image, not just a summary by target");
    arguments.flag("--kernels", listsKernels_, "List every image's kernels and their resources");
    arguments.flag("--json", printsJson_, "Print JSON, with every image");
    arguments.text("--extract", extractFolder_, "DIR", "Write each cubin and PTX image there");
  }

  Exit run() override {
    if (isStream(extractFolder_))
      throw InputError(fmt::format("--extract {}: name a folder", extractFolder_));
    Inspection inspection{.file = file_,
                          .listsImages = listsImages_ || listsKernels_,
                          .listsKernels = listsKernels_,
                          .device = device()};
    if (inspection.device)
      inspection.sharedLimit = SharedMemoryLimits::of(inspection.device->sm).withOptIn;
    const MappedFile file(file_);
    FileContents contents;
    try {
      contents = findImages(file.bytes());
      inspect(contents, inspection);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", file_, oneLine(error.what())));
    }
    (printsJson_ ? printAsJson : printAsText)(inspection);
    return inspection.device && inspection.loadableModules == 0 ? Exit::kFail : Exit::kPass;
  }

 private:
  std::optional<Target> device() const {
    if (device_.empty()) return std::nullopt;
    try {
      // A suffix belongs to code, not to a device: sm_121a means the device that it runs on.
      return Target{Target::parse(device_).sm};
    } catch (const InputError& error) {
      throw InputError(fmt::format("--for: {}", error.what()));
    }
  }

  void inspect(const FileContents& contents, Inspection& inspection) const {
    inspection.format = contents.format;
    inspection.modules = contents.modules;
    inspection.unknownEntries = contents.unknownEntries;
    std::set<uint32_t> loadable;
    for (const GpuImage& image : contents.images) {
      InspectedImage inspected{.image = image};
      if (inspection.device) inspected.refusal = whyImageIsRefused(image, inspection.device->sm);
      if (!inspected.refusal) {
        loadable.insert(image.module);
        if (image.kind == GpuImage::Kind::kCubin) inspection.modulesWithCubin.insert(image.module);
      }
      inspection.images.push_back(std::move(inspected));
    }
    inspection.loadableModules = loadable.size();
    lookInside(inspection);
  }

  void lookInside(Inspection& inspection) const {
    // Large images take turns, so that memory does not grow with the number of cores.
    constexpr uint64_t kLargeBytes = 4 << 20;
    std::vector<size_t> small;
    for (size_t index = 0; index < inspection.images.size(); ++index) {
      const InspectedImage& inspected = inspection.images[index];
      if (extractFolder_.empty() && !needsKernels(inspected, inspection)) continue;
      if (inspected.image.size < kLargeBytes) {
        small.push_back(index);
      } else {
        lookInside(inspection, index);
      }
    }
    parallelFor(small.size(), [&](size_t position) { lookInside(inspection, small[position]); });
  }

  void lookInside(Inspection& inspection, size_t index) const {
    InspectedImage& inspected = inspection.images[index];
    try {
      if (needsKernels(inspected, inspection)) addKernels(inspected, inspection);
      if (!extractFolder_.empty()) extract(inspected.image, index);
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("image {} ({}): {}", index, inspected.image.targetName(), error.what()));
    }
  }

  void extract(const GpuImage& image, size_t index) const {
    if (image.kind == GpuImage::Kind::kLto) return;
    const std::string name = fmt::format("{}.{}.{}.{}", Path(file_).filename().string(), index,
                                         image.targetName(), image.kindName());
    writeFileAtomically(Path(extractFolder_) / name, asText(unpack(image)), Durability::kUnsynced);
  }

  std::string file_;
  std::string device_;
  std::string extractFolder_;
  bool listsImages_ = false;
  bool listsKernels_ = false;
  bool printsJson_ = false;
};

const bool kAdded = addCommand<InspectCommand>(
    "inspect", "Show what GPU code a file holds, and whether it loads on a device");

}  // namespace
}  // namespace gb10
