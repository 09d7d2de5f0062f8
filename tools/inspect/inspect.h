// `inspect` says, without a GPU, whether the GPU code in files will work on a device. For each
// module it picks the image that the driver would, and decides the fate of each kernel. This header
// has what it found in one file, and survey.h adds up folders and wheels.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fixtures/cubin/image.h"
#include "fixtures/golden/launch_rules.h"
#include "fixtures/toolchain/ptxas.h"

namespace gb10 {

/// The schema_version of the JSON.
constexpr int kInspectionFormat = 1;

struct InspectOptions {
  /// The device of --for.
  std::optional<Target> device;
  /// Its limits.
  const LaunchRules* rules = nullptr;
  /// For PTX that stands alone.
  std::optional<Ptxas> assembler;
  bool listsImages = false;
  bool listsKernels = false;
  std::string extractFolder;
};

struct InspectedKernel {
  KernelInfo info;
  std::vector<std::string> limitsPassed;
};

struct InspectedImage {
  GpuImage image;
  /// Set only with --for.
  std::optional<std::string> refusal;
  /// It is the one of its module that the driver takes or, if that takes none, the nearest.
  bool standsForModule = false;
  /// Every kernel with --kernels; otherwise only those that are past a limit.
  std::vector<InspectedKernel> kernels;
};

/// A kernel that will not work on the device.
struct Casualty {
  enum class Kind { kLost, kEmptied, kPastLimit };

  Kind kind = Kind::kLost;
  /// Demangled.
  std::string kernel;
  std::string why;
  std::string advice;
};

/// From the best to the worst.
enum class Answer { kNoKernels, kFine, kCannotTell, kPartlyEmptied, kBroken };
std::string_view nameOf(Answer answer);
/// "Partly emptied".
std::string titleOf(Answer answer);

constexpr const char* kOnEmptiedKernels =
    "They matter only if the program calls them on this device, which no file shows.";

/// What becomes of a file's kernels on the device.
struct KernelFates {
  size_t working = 0;
  /// Those that will not work, and that the file is not likely to call there.
  size_t variants = 0;
  std::vector<Casualty> casualties;
  /// It has sets of kernels for one generation each, and one of them for this.
  bool choosesByGeneration = false;
  size_t modulesWithKernels = 0;
  size_t modulesThatLoad = 0;
  /// Why the rest cannot be trusted to be the whole answer, or empty.
  std::string doubt;

  size_t count(Casualty::Kind kind) const {
    return std::ranges::count(casualties, kind, &Casualty::kind);
  }
  bool hasOnlyLostKernels() const {
    return answer() == Answer::kBroken && count(Casualty::Kind::kLost) == casualties.size() &&
           working == 0;
  }
  Answer answer() const {
    if (!doubt.empty()) return Answer::kCannotTell;
    if (casualties.empty()) return working > 0 ? Answer::kFine : Answer::kNoKernels;
    const bool areAllEmptied = count(Casualty::Kind::kEmptied) == casualties.size();
    return areAllEmptied && working > 0 ? Answer::kPartlyEmptied : Answer::kBroken;
  }
};

struct Inspection {
  /// As it is shown. A member of a wheel comes after the wheel's path.
  std::string file;
  /// What the images point into.
  std::shared_ptr<const MappedFile> bytes;
  FileContents contents;
  std::vector<InspectedImage> images;
  /// What Triton's record of the file says that its kernel is launched with.
  std::optional<uint64_t> tritonSharedBytes;
  /// The modules with an image that the device loads.
  uint32_t loadableModules = 0;
  /// Set only with --for.
  KernelFates fates;
};

/// Fills in all that follows from `contents`. Throws InputError; the caller adds the file's name.
void inspectImages(Inspection& inspection, const InspectOptions& options);

void printAsText(const Inspection& inspection, const InspectOptions& options);
/// Without the end of the line. `package` is left out if it is empty.
void printAsJson(const Inspection& inspection, const InspectOptions& options,
                 const std::string& package = {});

/// "2 lost, 1 emptied": the kinds that there are.
std::string countsOf(const std::vector<Casualty>& casualties);

}  // namespace gb10
