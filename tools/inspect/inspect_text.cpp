#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fixtures/cubin/device_fit.h"
#include "reports/render/escape.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/inspect/inspect.h"

namespace gb10 {
namespace {

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(const KernelInfo::Shape& shape) {
  return fmt::format("{}x{}x{}", shape[0], shape[1], shape[2]);
}

std::string describe(const KernelInfo& kernel, GpuImage::Kind kind) {
  std::vector<std::string> parameters;
  for (const KernelParameter& parameter : kernel.parameters) {
    parameters.push_back(fmt::format("{}@{}", parameter.size, parameter.offset));
  }
  std::vector<std::string> facts{fmt::format("parameters ({})", join(parameters, " "))};
  if (kind == GpuImage::Kind::kCubin) facts.push_back(counted(kernel.registers, "register"));
  facts.push_back(fmt::format("{} B static shared memory", kernel.staticSharedBytes));
  if (kernel.requiredCluster) facts.push_back("cluster " + describe(*kernel.requiredCluster));
  if (kernel.requiredBlock) facts.push_back("block " + describe(*kernel.requiredBlock));
  if (kernel.maxBlock) facts.push_back("block at most " + describe(*kernel.maxBlock));
  if (kernel.usesTcgen05) facts.emplace_back("uses tcgen05");
  for (const std::string& name : kernel.syscallImports) facts.push_back("imports " + name);
  return oneLine(fmt::format("{}: {}", kernel.name, join(facts, ", ")));
}

std::string describe(const GpuImage& image) {
  std::vector<std::string> facts{fmt::format("{} {}", image.kindName(), image.targetName()),
                                 counted(image.size, "byte")};
  if (image.compression != GpuImage::Compression::kNone) {
    facts.emplace_back(image.compressionName());
  }
  if (image.ptxVersion != 0) {
    facts.push_back(fmt::format("PTX ISA {}.{}", image.ptxVersion / 10, image.ptxVersion % 10));
  }
  if (image.isRelocatable) facts.emplace_back("relocatable");
  facts.push_back(fmt::format("module {}", image.module));
  if (!image.archiveMember.empty()) facts.push_back("in " + shortened(image.archiveMember, 200));
  if (!image.source.empty()) facts.push_back("from " + shortened(image.source, 200));
  return oneLine(join(facts, ", "));
}

void printSummary(const Inspection& inspection) {
  struct Row {
    const InspectedImage* example = nullptr;
    uint64_t images = 0;
    uint64_t bytes = 0;
  };
  std::map<std::pair<GpuImage::Kind, Target>, Row> rows;
  for (const InspectedImage& inspected : inspection.images) {
    Row& row = rows[{inspected.image.kind, inspected.image.target}];
    row = {&inspected, row.images + 1, row.bytes + inspected.image.size};
  }
  printTo(stdout, "{}: {} in {}\n\n", inspection.file, counted(inspection.images.size(), "image"),
          counted(inspection.modules, "module"));
  printTo(stdout, "{:<6}{:<13}{:>7}{:>12}{}\n", "kind", "target", "images", "bytes",
          inspection.device ? "  on " + inspection.device->name() : "");
  for (const auto& [key, row] : rows) {
    const auto& [image, refusal, kernels] = *row.example;
    std::string answer;
    if (refusal) {
      answer = "  refused: " + *refusal;
    } else if (inspection.device) {
      answer = image.kind == GpuImage::Kind::kPtx ? "  loads, compiled by the driver" : "  loads";
    }
    printTo(stdout, "{:<6}{:<13}{:>7}{:>12}{}\n", image.kindName(), image.targetName(), row.images,
            row.bytes, answer);
  }
  if (inspection.unknownEntries != 0) {
    printTo(stdout, "Fatbin entries of other kinds, not listed: {}\n", inspection.unknownEntries);
  }
}

void printImages(const Inspection& inspection) {
  printTo(stdout, "\n");
  size_t index = 0;
  for (const InspectedImage& inspected : inspection.images) {
    printTo(stdout, "image {}: {}\n", index++, describe(inspected.image));
    if (!inspection.listsKernels) continue;
    for (const InspectedKernel& kernel : inspected.kernels) {
      printTo(stdout, "  {}\n", describe(kernel.info, inspected.image.kind));
    }
  }
}

void printLimitsPassed(const Inspection& inspection) {
  std::string heading =
      fmt::format("\nKernels past the limits of {}:\n", inspection.device->name());
  for (size_t index = 0; index < inspection.images.size(); ++index) {
    const InspectedImage& inspected = inspection.images[index];
    for (const InspectedKernel& kernel : inspected.kernels) {
      if (kernel.limitsPassed.empty()) continue;
      printTo(stdout, "{}  {} (image {}, {}): {}\n", std::exchange(heading, ""),
              oneLine(kernel.info.name), index, inspected.image.targetName(),
              join(kernel.limitsPassed, ". Also, "));
    }
  }
}

void printCaveats(const Inspection& inspection) {
  const std::set<uint32_t>& withCubin = inspection.modulesWithCubin;
  bool isAnyRelocatable = false;
  unsigned ptxVersion = 0;
  for (const auto& [image, refusal, kernels] : inspection.images) {
    isAnyRelocatable |= !refusal && image.isRelocatable;
    if (!refusal && !withCubin.contains(image.module)) {
      ptxVersion = std::max(ptxVersion, image.ptxVersion);
    }
  }
  if (const uint64_t onlyPtx = inspection.loadableModules - withCubin.size()) {
    printTo(stdout, "For {} that is only PTX, which takes a driver that knows PTX ISA {}.{}.\n",
            counted(onlyPtx, "module"), ptxVersion / 10, ptxVersion % 10);
  }
  if (isAnyRelocatable)
    printTo(stdout, "Relocatable code must first go through the device linker.\n");
  if (!inspection.sharedLimit) {
    printTo(stdout, "The shared memory limit of {} is not known here, and was not checked.\n",
            inspection.device->name());
  }
}

void printConclusion(const Inspection& inspection) {
  const Target device = *inspection.device;
  if (inspection.loadableModules == 0) {
    printTo(stdout, "\nNothing loads on {}. Rebuild with -gencode arch={},code={}.\n",
            device.name(), device.ptxName(), device.name());
    return;
  }
  printTo(stdout, "\n{} of {} {} code that loads on {}.\n", inspection.loadableModules,
          counted(inspection.modules, "module"), inspection.loadableModules == 1 ? "has" : "have",
          device.name());
  printCaveats(inspection);
  if (inspection.loadableModules < inspection.modules) {
    printTo(stdout, "A call into any other module fails with \"no kernel image is available\".\n");
  }
}

}  // namespace

void printAsText(const Inspection& inspection) {
  printSummary(inspection);
  if (inspection.listsImages) printImages(inspection);
  if (!inspection.device) return;
  printLimitsPassed(inspection);
  printConclusion(inspection);
}

}  // namespace gb10
