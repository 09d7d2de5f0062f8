#include "tools/bench/conv_bench.h"

#include <algorithm>

#include <fmt/core.h>

#include "fixtures/toolchain/nvrtc.h"
#include "ssm/grid.h"
#include "ssm/launches.h"
#include "tools/bench/watchdog.h"

namespace gb10 {
namespace {

// The calls of one graph move this many times the L2 cache, so that none finds its data there.
constexpr uint64_t kCacheMultiple = 8;
// Also the most calls in a graph. Small shapes get there before they outgrow the cache.
constexpr uint64_t kMostSets = 4096;

std::string compileKernels(const Device& device, const char* file) {
  const Compilation compiled = compileCuda(Source::fromFile(dataFolder() / "kernels" / file),
                                           Target::nativeTo(device.sm()), {});
  if (!compiled.succeeded) throw EnvironmentError(compiled.log);
  return compiled.image;
}

}  // namespace

ConvBench::ConvBench(const Device& device, std::optional<ConvLibrary> user, Seconds deadline,
                     GiveUp giveUp)
    : device_(device),
      user_(std::move(user)),
      deadline_(deadline),
      giveUp_(std::move(giveUp)),
      plain_(asBytes(compileKernels(device, "ssm_conv/ssm_conv.cu"))),
      copy_(asBytes(compileKernels(device, "ssm_conv/ssm_conv_copy.cu"))) {}

unsigned ConvBench::setsFor(const ConvWorkload& workload) const {
  const uint64_t cache = device_.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  return std::clamp<uint64_t>(ceilDivide(kCacheMultiple * cache, workload.movedBytes()), 1,
                              kMostSets);
}

void ConvBench::requireMemory(const ConvWorkload& workload) const {
  const ConvOperation& operation = workload.operation;
  const ConvShape& shape = operation.shape;
  const uint64_t needed = 2 * ConvBuffers::roomBytes(operation) * setsFor(workload);
  const uint64_t allowed = device_.availableBytes() / 4;
  const uint64_t allowedOnHost = hostMemoryBytes("MemAvailable") / 4;
  if (needed <= allowed && workload.movedBytes() <= allowedOnHost) return;
  throw EnvironmentError(
      fmt::format("{}x{}x{} in {} needs {} MiB on the GPU and {} on the host, and may have {} and "
                  "{}, a quarter "
                  "of what is free. Free some memory, or give a smaller --shape",
                  shape.channels, shape.tokens, shape.seqs, operation.format.name, needed >> 20,
                  workload.movedBytes() >> 20, allowed >> 20, allowedOnHost >> 20));
}

void ConvBench::checkAndTime(const std::string& name, const ConvBuffers& buffers,
                             const Enqueue& enqueue, ConvTiming& timing) const {
  const auto giveUp = [&] {
    ConvTiming cutShort = timing;
    cutShort.kernels.push_back(
        {name, fmt::format("it did not finish within --timeout, {} s", deadline_.count())});
    giveUp_(cutShort);
  };
  KernelTiming kernel{name};
  const char* step = "";
  try {
    buffers.reset();
    const auto start = std::chrono::steady_clock::now();
    {
      const Watchdog watchdog(deadline_, giveUp);
      enqueue(buffers.args(0));
      GB10_CUDA(cuCtxSynchronize);
    }
    // A kernel that is slow but does end has time for all the replays, twice over.
    const Seconds replays =
        (std::chrono::steady_clock::now() - start) * buffers.calls() * 4 * GraphTimer::kReplays;
    kernel.failure = buffers.check();
    if (kernel.failure.empty()) {
      step = "it cannot be captured in a graph, as work on the given stream alone can: ";
      const Watchdog watchdog(deadline_ + replays, giveUp);
      kernel.microseconds =
          timer_.microseconds(buffers.calls(), [&](unsigned call) { enqueue(buffers.args(call)); });
    }
  } catch (const DriverError& error) {
    if (isFault(error.code())) throw;
    kernel.failure = std::string(step) + error.what();
    kernel.isUnsupported =
        name == "user" && error.code() == CUDA_ERROR_NOT_SUPPORTED && user_ && user_->takesStruct();
    // What it launched before it failed may never end.
    const Watchdog watchdog(deadline_, giveUp);
    GB10_CUDA(cuCtxSynchronize);
  }
  timing.kernels.push_back(std::move(kernel));
}

void ConvBench::timeCopies(const ConvBuffers& buffers, ConvTiming& timing) {
  constexpr unsigned kThreads = 256;
  const uint64_t vectors = ceilDivide(timing.bytes / 2, 16);
  timing.driverCopyMicroseconds = timer_.microseconds(buffers.calls(), [&](unsigned call) {
    GB10_CUDA(cuMemcpyDtoDAsync, buffers.output(call), buffers.input(call), 16 * vectors,
              timer_.stream());
  });
  const Function& copy = copy_.function("ssm_conv_copy");
  const LaunchShape shape{
      .grid = Dim3(ceilDivide(vectors, kThreads)), .block = kThreads, .stream = timer_.stream()};
  timing.kernelCopyMicroseconds = timer_.microseconds(buffers.calls(), [&](unsigned call) {
    copy.enqueue(shape, {buffers.input(call), buffers.output(call), vectors});
  });
}

ConvTiming ConvBench::measure(const ConvWorkload& workload) {
  const ConvOperation& operation = workload.operation;
  ConvTiming timing{workload, workload.movedBytes(), setsFor(workload)};
  const ConvBuffers buffers(workload, timing.bufferSets);
  const std::string_view type = operation.format.name;
  const auto calling = [&](const ConvLibrary& library) {
    return [&](const ConvArgs& args) {
      requireSuccess(library.symbol().c_str(), library.call(args, type, timer_.stream()));
    };
  };
  const auto plain = [&](const ConvArgs& args) {
    for (const ConvLaunch& launch : plainLaunches(args, type)) {
      plain_.function(launch.kernel)
          .enqueue({.grid = launch.grid, .block = launch.block, .stream = timer_.stream()},
                   {launch.args});
    }
  };
  checkAndTime("tuned", buffers, calling(tuned_), timing);
  checkAndTime("plain", buffers, plain, timing);
  if (user_ && (user_->takesStruct() || fitsF32Signature(buffers.args(0), type))) {
    checkAndTime("user", buffers, calling(*user_), timing);
  }
  const auto wasTimed = [](const KernelTiming& kernel) { return kernel.failure.empty(); };
  if (std::ranges::any_of(timing.kernels, wasTimed)) timeCopies(buffers, timing);
  return timing;
}

}  // namespace gb10
