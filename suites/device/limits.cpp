#include <algorithm>

#include <fmt/core.h>

#include "fixtures/probe/probe.h"

namespace gb10 {
namespace {

/// The search stops here, well above every limit that it measures.
constexpr unsigned kSearchEnd = 1 << 20;

using ShapeOf = LaunchShape (*)(unsigned size);

struct Limit {
  const char* name;
  CUdevice_attribute attribute;
  ShapeOf shape;
  /// What one step of the size adds to the limited quantity.
  unsigned unit = 1;
};

const Limit kLimits[] = {
    {"threadsPerBlock", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
     [](unsigned size) {
       return LaunchShape{.block = {size, 2}};
     },
     2},
    {"blockX", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
     [](unsigned size) { return LaunchShape{.block = size}; }},
    {"blockY", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
     [](unsigned size) {
       return LaunchShape{.block = {1, size}};
     }},
    {"blockZ", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
     [](unsigned size) {
       return LaunchShape{.block = {1, 1, size}};
     }},
    {"gridY", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
     [](unsigned size) {
       return LaunchShape{.grid = {1, size}};
     }},
    {"gridZ", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
     [](unsigned size) {
       return LaunchShape{.grid = {1, 1, size}};
     }},
    {"shared", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
     [](unsigned size) { return LaunchShape{.block = 256, .sharedBytes = size, .optIn = false}; }},
    {"sharedOptIn", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
     [](unsigned size) { return LaunchShape{.block = 256, .sharedBytes = size}; }}};

Matrix limitMatrix() {
  std::vector<Value> names;
  for (const Limit& limit : kLimits) names.emplace_back(limit.name);
  return Matrix().axis("limit", names);
}

bool launches(const Kernel& kernel, const LaunchShape& shape,
              const std::vector<Argument>& arguments) {
  try {
    kernel.function->configure(shape);
    kernel.function->enqueue(shape, arguments);
    return true;
  } catch (const DriverError& error) {
    if (error.code() == CUDA_ERROR_INVALID_VALUE ||
        error.code() == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
      return false;
    throw;
  }
}

/// The largest size up to `end` that launches, found without looking at any advertised limit.
unsigned largestLaunch(Case& test, unsigned end, const std::function<bool(unsigned)>& launchesAt) {
  test.enter(Stage::kLaunch);
  unsigned accepted = 1;
  for (unsigned refused = end + 1; refused - accepted > 1;) {
    const unsigned middle = accepted + (refused - accepted) / 2;
    (launchesAt(middle) ? accepted : refused) = middle;
  }
  test.synchronize();
  return accepted;
}

void compareLimit(Case& test, std::string_view what, int measured, int advertised) {
  test.offerToSabotage(std::span(&measured, 1));
  test.record("measured", measured);
  test.record("advertised", advertised);
  if (measured != advertised) {
    test.mismatch(fmt::format("{}: {} launches and no more, but the device's attributes give {}",
                              what, measured, advertised));
  }
}

void checkLimit(Case& test) {
  const Limit& limit = *std::ranges::find(kLimits, test.params().text("limit"), &Limit::name);
  const Kernel kernel = test.kernel("k_extent");
  const uint32_t salt = test.salt();
  const std::vector<uint32_t> zeros(3);
  const Buffer scratch = test.input(zeros);
  const unsigned largest = largestLaunch(test, kSearchEnd, [&](unsigned size) {
    // The trials touch no shared memory, so that one accepted in error cannot fault.
    return launches(kernel, limit.shape(size), {salt, 0U, scratch});
  });

  const LaunchShape shape = limit.shape(largest);
  const Buffer sums = test.input(zeros);
  test.launch(kernel, shape, {salt, shape.sharedBytes, sums});
  const auto threads = static_cast<uint32_t>(shape.grid.count() * shape.block.count());
  std::vector<uint32_t> expected{0, 0, threads};
  for (uint32_t thread = 0; thread < threads; ++thread) expected[0] += salt ^ thread;
  for (uint32_t index = 0; index < shape.sharedBytes; ++index) expected[1] += (salt + index) % 251;
  test.expectEqual("sums", test.read(sums), expected);
  compareLimit(test, limit.name, static_cast<int>(largest * limit.unit),
               test.device().attribute(limit.attribute));
}

/// A warp gets registers in units of 256, from one quarter of the SM's file.
int threadsThatFit(const Device& device, int registersPerThread) {
  const int warpRegisters = (registersPerThread * 32 + 255) / 256 * 256;
  const int warps = device.attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK) / 4 /
                    std::max(warpRegisters, 1) * 4;
  return std::min(warps * 32, device.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
}

void checkRegisters(Case& test) {
  constexpr unsigned kLiveWords = 124;
  constexpr unsigned kMaxThreads = 1024;
  const Kernel kernel = test.kernel("k_registers");
  const int registers = kernel.function->attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
  test.record("registers_per_thread", registers);
  const std::vector<uint32_t> words = test.random().bits(kLiveWords);
  const Buffer in = test.input(words);
  const Buffer scratch = test.output(size_t{kMaxThreads} * kLiveWords);
  const unsigned threads = largestLaunch(test, kMaxThreads, [&](unsigned size) {
    return launches(kernel, {.block = size}, {in, scratch});
  });

  const Buffer out = test.output(size_t{threads} * kLiveWords);
  test.launch(kernel, {.block = threads}, {in, out});
  std::vector<uint32_t> expected;
  for (unsigned index = 0; index < out.size(); ++index) {
    expected.push_back(words[kLiveWords - 1 - index % kLiveWords] + index / kLiveWords);
  }
  test.expectEqual("words", test.read(out), expected);
  compareLimit(test, "threads a block", static_cast<int>(threads),
               threadsThatFit(test.device(), registers));
}

struct Crowd {
  LaunchShape shape;
  unsigned blocksPerSm;
};

/// Blocks of which an SM's advertised resources hold just so many.
Crowd crowdFor(const Device& device, const std::string& bound) {
  const auto limit = [&](CUdevice_attribute which) {
    return static_cast<unsigned>(device.attribute(which));
  };
  if (bound == "blocks")
    return {{.block = 32}, limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)};
  if (bound == "threads")
    return {{.block = 256}, limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 256};
  const unsigned half = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / 2 -
                        limit(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  if (bound == "sharedHalf") return {{.block = 32, .sharedBytes = half}, 2};
  return {{.block = 32, .sharedBytes = half + 1}, 1};
}

void checkResidency(Case& test) {
  constexpr size_t kSmSlots = 1024;
  if (test.device().attribute(CU_DEVICE_ATTRIBUTE_MPS_ENABLED) != 0) {
    test.unsupported("Under the Multi-Process Service, other clients' blocks share the SMs.");
  }
  test.expect("residency");
  const Kernel kernel = test.kernel("k_resident");
  const unsigned sms = test.device().multiprocessors();
  auto [shape, blocksPerSm] = crowdFor(test.device(), test.params().text("bound"));
  shape.grid = sms * (blocksPerSm + 1);
  test.enter(Stage::kConfigure);
  // Even a block with no shared memory of its own needs its reserved share.
  GB10_CUDA(cuFuncSetAttribute, kernel.function->handle(),
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, CU_SHAREDMEM_CARVEOUT_MAX_SHARED);
  const std::vector<uint32_t> zeros(kSmSlots);
  const Buffer peak = test.input(zeros);
  test.launch(kernel, shape,
              {sms * blocksPerSm, test.input(std::vector<uint32_t>(1)), test.input(zeros), peak});

  std::vector<uint32_t> peaks = test.read(peak);
  std::erase(peaks, 0);
  const uint32_t fewest = peaks.empty() ? 0 : std::ranges::min(peaks);
  const uint32_t most = peaks.empty() ? 0 : std::ranges::max(peaks);
  test.record("multiprocessors", peaks.size());
  test.record("measured", most);
  test.record("advertised", blocksPerSm);
  if (peaks == std::vector<uint32_t>(sms, blocksPerSm)) {
    test.compared();
  } else if (peaks.empty()) {
    test.mismatch("no block reported itself");
  } else {
    test.deviation(fmt::format(
        "{} SMs held {} to {} blocks each, but the device's attributes give {} SMs and {} blocks",
        peaks.size(), fewest, most, sms, blocksPerSm));
  }
}

const Citation kGuide = vendorDoc(
    "https://docs.nvidia.com/cuda/cuda-programming-guide/05-appendices/compute-capabilities.html");

}  // namespace

GB10_PROBE(
    device, Limit,
    {.about = "The largest launch that a search finds is the advertised limit, and runs whole.",
     .source = kGuide,
     .matrix = limitMatrix(),
     .build = Build{.file = "device/device.cu"},
     .omittable = true,
     .run = checkLimit})

GB10_PROBE(device, RegisterFile,
           {.about = "The largest block of a kernel with many registers is what the advertised "
                     "register file holds.",
            .source = kGuide,
            .build = Build{.file = "device/device.cu"},
            .omittable = true,
            .run = checkRegisters})

GB10_PROBE(device, Residency,
           {.about = "Each advertised SM holds as many blocks at once as its advertised resources "
                     "allow, and no more.",
            .source = kGuide,
            .matrix = Matrix().axis("bound",
                                    {"blocks", "threads", "sharedHalf", "sharedHalfPlus1"}),
            .build = Build{.file = "device/device.cu"},
            .omittable = true,
            .run = checkResidency})

}  // namespace gb10
