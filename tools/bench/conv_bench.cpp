#include "tools/bench/conv_bench.h"

#include <algorithm>

#include <fmt/core.h>

#include "fixtures/conv/conv_layout.h"
#include "fixtures/driver/buffer.h"
#include "fixtures/reference/ssm_conv_inputs.h"
#include "fixtures/toolchain/nvrtc.h"
#include "ssm/launches.h"

namespace gb10 {
namespace {

// The calls of one graph move this many times the L2 cache, so that none finds its data there.
constexpr uint64_t kCacheMultiple = 8;
constexpr unsigned kFewestCalls = 8;
// Also the most calls in a graph. Small shapes get there before they outgrow the cache.
constexpr uint64_t kMostSets = 4096;

uint64_t ceilDivide(uint64_t count, uint64_t unit) { return (count + unit - 1) / unit; }

/// The room of one input or output. The input is the larger.
uint64_t slotBytes(const ConvOperation& operation) {
  return ceilDivide(operation.shape.inputs() * operation.elementBytes(), 4096) * 4096;
}

uint64_t movedBytes(const ConvOperation& operation) {
  return (operation.shape.inputs() + operation.shape.outputs()) * operation.elementBytes();
}

std::string compileKernels(const Device& device, const char* file) {
  const Compilation compiled = compileCuda(Source::fromFile(dataFolder() / "kernels" / file),
                                           Target::nativeTo(device.sm()), {});
  if (!compiled.succeeded) throw EnvironmentError(compiled.log);
  return compiled.image;
}

}  // namespace

/// Sets of an input and an output. Every input holds the same random values.
class ConvBench::Buffers {
 public:
  Buffers(const ConvOperation& operation, unsigned sets)
      : problem_(makeConvProblem(operation, ConvValues::kRandom, random_)),
        sets_(sets),
        slot_(slotBytes(operation)),
        inputs_(pool_, sets * slot_),
        outputs_(pool_, sets * slot_),
        weights_(pool_, problem_.weights.size()) {
    weights_.write(problem_.weights);
    inputs_.write(problem_.input);
    for (unsigned set = 1; set < sets; ++set) {
      GB10_CUDA(cuMemcpyDtoD, input(set), input(0), problem_.input.size());
    }
  }

  unsigned calls() const { return ceilDivide(kFewestCalls, sets_) * sets_; }
  CUdeviceptr input(unsigned call) const { return inputs_.address() + call % sets_ * slot_; }
  CUdeviceptr output(unsigned call) const { return outputs_.address() + call % sets_ * slot_; }

  ConvArgs args(unsigned call) const {
    return convArgs(problem_, ConvLayout(problem_),
                    {input(call), weights_.address(), 0, output(call)});
  }

  void poisonOutputs() const {
    GB10_CUDA(cuMemsetD32, outputs_.address(), kPoison, outputs_.size() / 4);
    GB10_CUDA(cuCtxSynchronize);
  }

  /// What is wrong with the first set's output, or nothing.
  std::string check() const {
    GB10_CUDA(cuCtxSynchronize);
    Bytes output(problem_.shape.outputs() * problem_.elementBytes());
    outputs_.read(output);
    const ConvCheck result = checkConv(problem_, output, kPoison);
    return result.wrong > 0 ? result.description : outputs_.guardDamage();
  }

 private:
  Random random_{1};
  MemoryPool pool_;
  ConvProblem problem_;
  unsigned sets_;
  uint64_t slot_;
  GuardedBuffer inputs_;
  GuardedBuffer outputs_;
  GuardedBuffer weights_;
};

ConvBench::ConvBench(const Device& device, std::optional<ConvLibrary> user)
    : device_(device),
      user_(std::move(user)),
      plain_(asBytes(compileKernels(device, "ssm_conv.cu"))),
      copy_(asBytes(compileKernels(device, "ssm_conv_copy.cu"))) {}

unsigned ConvBench::setsFor(const ConvOperation& operation) const {
  const uint64_t cache = device_.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  return std::clamp<uint64_t>(ceilDivide(kCacheMultiple * cache, movedBytes(operation)), 1,
                              kMostSets);
}

void ConvBench::requireMemory(const ConvOperation& operation) const {
  const ConvShape& shape = operation.shape;
  const uint64_t needed = 2 * slotBytes(operation) * setsFor(operation);
  const uint64_t allowed = device_.availableBytes() / 4;
  const uint64_t allowedOnHost = hostMemoryBytes("MemAvailable") / 4;
  if (needed <= allowed && movedBytes(operation) <= allowedOnHost) return;
  throw EnvironmentError(
      fmt::format("{}x{}x{} in {} needs {} MiB on the GPU and {} on the host, and may have {} and "
                  "{}, a quarter "
                  "of what is free. Free some memory, or give a smaller --shape",
                  shape.channels, shape.tokens, shape.seqs, operation.format.name, needed >> 20,
                  movedBytes(operation) >> 20, allowed >> 20, allowedOnHost >> 20));
}

KernelTiming ConvBench::checkAndTime(std::string name, const Buffers& buffers,
                                     const Enqueue& enqueue) const {
  KernelTiming timing{std::move(name)};
  const char* step = "";
  try {
    buffers.poisonOutputs();
    enqueue(buffers.args(0));
    timing.failure = buffers.check();
    if (!timing.failure.empty()) return timing;

    step = "it cannot be captured in a graph, as work on the given stream alone can: ";
    timing.microseconds =
        timer_.microseconds(buffers.calls(), [&](unsigned call) { enqueue(buffers.args(call)); });
  } catch (const DriverError& error) {
    if (isFault(error.code())) throw;
    timing.failure = std::string(step) + error.what();
  }
  return timing;
}

void ConvBench::timeCopies(const Buffers& buffers, ConvTiming& timing) {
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

ConvTiming ConvBench::measure(const ConvOperation& operation) {
  ConvTiming timing{operation, movedBytes(operation), setsFor(operation)};
  const Buffers buffers(operation, timing.bufferSets);
  const std::string_view type = operation.format.name;
  const auto calling = [&](const ConvLibrary& library) {
    return [&](const ConvArgs& args) {
      requireSuccess(library.symbol().c_str(), library.call(args, type, timer_.stream()));
    };
  };
  timing.kernels.push_back(checkAndTime("tuned", buffers, calling(tuned_)));
  timing.kernels.push_back(checkAndTime("plain", buffers, [&](const ConvArgs& args) {
    for (const ConvLaunch& launch : plainLaunches(args, type)) {
      plain_.function(launch.kernel)
          .enqueue({.grid = launch.grid, .block = launch.block, .stream = timer_.stream()}, {args});
    }
  }));
  if (user_ && operation.format == kF32) {
    timing.kernels.push_back(checkAndTime("user", buffers, calling(*user_)));
  }
  const auto wasTimed = [](const KernelTiming& kernel) { return kernel.failure.empty(); };
  if (std::ranges::any_of(timing.kernels, wasTimed)) timeCopies(buffers, timing);
  return timing;
}

}  // namespace gb10
