// CUB is headers, so the toolkit under test builds it, as it would in a user's program.
#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <ranges>

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include "fixtures/driver/installation.h"
#include "fixtures/probe/capture.h"
#include "fixtures/probe/capture_layout.h"
#include "fixtures/probe/probe.h"
#include "fixtures/probe/script.h"
#include "fixtures/toolchain/nvcc.h"
#include "fixtures/toolchain/toolkit.h"
#include "kernels/library/library_cub.h"
#include "suites/common/library/vendor_library.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/memo.h"
#include "support/text.h"

namespace gb10 {
namespace {

const VendorLibrary::Kind kRuntime = {
    .title = "cudart",
    .file = "libcudart.so.13",
    .mark = "cudaRuntimeGetVersion",
    .version =
        [](const VendorLibrary& library) {
          int version = 0;
          library.require("cudaRuntimeGetVersion", &version);
          return cudaReleaseText(version);
        },
    .nameOfStatus = [](const VendorLibrary& library, int status) -> std::string {
      return library.call<const char*>("cudaGetErrorName", status);
    },
    .outOfMemory = 2};

Path sourceFile(const char* extension) {
  return (dataFolder() / "kernels/library/library_cub").replace_extension(extension);
}

struct Built {
  Compilation library;
  /// Why this machine cannot build any program with CUB, if it cannot.
  std::string lack;
};

const Built& build(Target target) {
  static Memo<Built> builds;
  return builds.get(target.name(), [&] {
    if (findToolkitProgram("nvcc").empty()) return Built{.lack = "nvcc was not found"};
    Built built{buildSharedLibrary(sourceFile("cu"), target)};
    if (!built.library.succeeded)
      built.lack = whyNvccCannotBuild("#include <cub/version.cuh>\n", target);
    return built;
  });
}

const std::string& requireLibrary(Case& test) {
  test.enter(Stage::kCompile);
  const Built& built = build(test.target());
  if (!built.lack.empty()) {
    test.recordLibrary("CUB", "not built");
    test.unsupported(fmt::format("CUB cannot be built here: {}.", built.lack),
                     "To test it, install nvcc, a g++ that it takes, and the toolkit's CCCL and "
                     "runtime.");
  }
  if (!built.library.succeeded) test.refused(built.library.log);
  return built.library.image;
}

/// From memory, since neither the cache nor TMPDIR need allow programs.
void* load(Case& test, const std::string& library) {
  static const Descriptor file(memfd_create("gb10-cts-cub", MFD_CLOEXEC));
  static const bool isWritten = file.writeAll(library);
  if (!isWritten) throw EnvironmentError("CUB's library could not be kept in memory");
  void* const handle = dlopen(fmt::format("/proc/self/fd/{}", file.get()).c_str(), RTLD_NOW);
  if (handle == nullptr) {
    test.unsupported(
        fmt::format("What nvcc builds here does not load: {}.", dlerror()),
        "See that the loader's libcudart and libstdc++ are as new as nvcc and its g++.");
  }
  return handle;
}

/// What goes in, and what must come out.
struct Work {
  std::vector<int32_t> input;
  Bytes output;
  size_t elementBytes = 0;
};

template <class T>
Work workOf(std::vector<int32_t> input, const std::vector<T>& output) {
  const ByteView bytes = Case::bytesOf(output);
  return {std::move(input), {bytes.begin(), bytes.end()}, sizeof(T)};
}

/// A scan adds in the type of its input, whatever the output's, so every sum fits that.
std::vector<int32_t> drawAddends(size_t count, Random& random) {
  std::vector<int32_t> values(count);
  for (int32_t& value : values) value = static_cast<int32_t>(random.word() % 2048) - 1000;
  return values;
}

Work wideningScan(size_t count, Random& random) {
  const std::vector<int32_t> values = drawAddends(count, random);
  std::vector<int64_t> sums(count);
  std::inclusive_scan(values.begin(), values.end(), sums.begin());
  return workOf(values, sums);
}

Work exclusiveScan(size_t count, Random& random) {
  const std::vector<int32_t> values = drawAddends(count, random);
  std::vector<int32_t> sums(count);
  std::exclusive_scan(values.begin(), values.end(), sums.begin(), 0);
  return workOf(values, sums);
}

Work reduce(size_t count, Random& random) {
  const std::vector<int32_t> values = random.bits<int32_t>(count);
  return workOf(values, std::vector{std::accumulate(values.begin(), values.end(), int64_t{0})});
}

/// As a sampler sorts a model's scores. Many are equal, and those must keep their order.
Work sort(size_t count, Random& random) {
  std::vector<std::pair<float, int32_t>> pairs(count);
  for (int32_t index = 0; auto& pair : pairs)
    pair = {static_cast<float>(random.integer(-20'000, 20'000)) / 997, index++};
  const auto stored = [&] {
    std::vector<int32_t> words(2 * count);
    for (size_t index = 0; index < count; ++index) {
      words[index] = std::bit_cast<int32_t>(pairs[index].first);
      words[count + index] = pairs[index].second;
    }
    return words;
  };
  std::vector<int32_t> input = stored();
  std::ranges::stable_sort(pairs, std::greater(), &std::pair<float, int32_t>::first);
  return workOf(std::move(input), stored());
}

const std::map<std::string, Work (*)(size_t, Random&)> kAlgorithms = {
    {"WideningScan", wideningScan},
    {"ExclusiveScan", exclusiveScan},
    {"Reduce", reduce},
    {"Sort", sort}};

void describeProgram(Case& test, const std::string& function, const Work& work, size_t shift) {
  const Capture bundle(test);
  for (const char* const extension : {"cu", "h"}) {
    const Path file = sourceFile(extension);
    bundle.attach((Path(capture::kSources) / file.filename()).string(), readFile(file));
  }
  const auto describe = [&](Script& script) {
    script.add(fmt::format(
        "runCub({}, /*count*/ {}, {},\n         {}, /*element bytes*/ {}, /*shift*/ {});", function,
        test.params().count("count"), script.data(Case::bytesOf(work.input), "input"),
        script.data(work.output, "expected"), work.elementBytes, shift));
  };
  bundle.describeProgram("replay_cub.h", describe,
                         fmt::format("-arch={0} -cudart=shared -I{1} {1}/{2}", test.target().name(),
                                     capture::kSources, sourceFile("cu").filename().string()));
}

void checkAlgorithm(Case& test) {
  const std::string& algorithm = test.params().text("algorithm");
  const std::string function = "cub" + algorithm;
  const auto count = static_cast<int>(test.params().count("count"));
  Work work = kAlgorithms.at(algorithm)(count, test.random());
  // The scan that faulted on a GB10 began its output one element past an aligned address.
  const size_t shift = test.params().flag("shifted") ? work.elementBytes : 0;
  work.output.insert(work.output.begin(), shift, 0);
  fillWithPoison(std::span(work.output).first(shift));
  if (Capture(test).isOn()) describeProgram(test, function, work, shift);

  test.device();
  const std::string& image = requireLibrary(test);
  // The loader takes this copy for the one that CUB's library needs.
  const VendorLibrary runtime(test, kRuntime);
  void* const library = load(test, image);
  const int number = reinterpret_cast<decltype(&cubVersion)>(dlsym(library, "cubVersion"))();
  const std::string version =
      fmt::format("{}.{}.{}", number / 100'000, number / 100 % 1000, number % 100);
  test.recordLibrary("CUB", version);
  const std::string what =
      fmt::format("CUB {}, {} of {}", version, algorithm, counted(count, "item"));

  const Buffer in = test.input(work.input);
  const Buffer out = test.output<uint8_t>(work.output.size());
  size_t scratchBytes = 0;
  const auto call = [&](CUdeviceptr scratch) {
    const auto pointer = [](CUdeviceptr address) { return reinterpret_cast<void*>(address); };
    runtime.requireSuccess(what, reinterpret_cast<CubFunction*>(dlsym(library, function.c_str()))(
                                     pointer(scratch), &scratchBytes, pointer(in.address()),
                                     pointer(out.address(shift)), count));
  };
  test.enter(Stage::kConfigure);
  call(0);
  const CUdeviceptr scratch = test.output<uint8_t>(scratchBytes).address();
  test.enqueue(what, [&] { call(scratch); });
  test.expectEqual(what, test.read(out), work.output, work.elementBytes);
}

Matrix algorithms() {
  // One tile, a few, the vocabulary of Qwen's models, and more tiles than a GPU runs at once.
  return Matrix()
      .axis("algorithm", valuesOf(std::views::keys(kAlgorithms)))
      .axis("count", {2, 10'007, 151'936, 1'000'003})
      .optionalAxis("shifted", {false, true})
      .where([](const Params& params) {
        const bool isLongest = params.count("count") > 1'000'000;
        if (params.flag("shifted")) return !isLongest && params.text("algorithm").ends_with("Scan");
        return !isLongest || !params.is("algorithm", "Sort");
      });
}

Citation cubManual() { return vendorDoc("https://nvidia.github.io/cccl/cub/"); }

void warm(const Params& /*params*/, Target target, const RunSettings& /*settings*/) {
  build(target);
}

}  // namespace

GB10_PROBE(library, CubBuild,
           {.about = "The toolkit's nvcc builds CUB's scan, reduce and sort for the target.",
            .source = cubManual(),
            .needsGpu = false,
            .warm = warm,
            .warmsSlowly = true,
            .run = [](Case& test) {
              test.expect({.stage = Stage::kCompile,
                           .basis = Basis::kVendorDoc,
                           .source = cubManual().link});
              requireLibrary(test);
            }})

GB10_PROBE(
    library, Cub,
    {.about = "CUB's scan, reduce and sort, as the toolkit builds them, give the CPU's answers.",
     .source = cubManual(),
     .feature = "CUB",
     .matrix = algorithms(),
     .whyNotOmittable = kLibrarysKernels,
     .warm = warm,
     .warmsSlowly = true,
     .run = checkAlgorithm})

}  // namespace gb10
