// One launch that prints each driver call's result. It runs in a child process, so that it has a
// deadline.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "fixtures/cubin/cubin.h"
#include "fixtures/cubin/driver_routines.h"
#include "fixtures/driver/buffer.h"
#include "fixtures/driver/device.h"
#include "fixtures/driver/module.h"
#include "support/files.h"
#include "support/process.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/cli/command.h"
#include "tools/runner/gpu_lock.h"

namespace gb10 {
namespace {

constexpr uint64_t kMaxImageBytes = uint64_t{1} << 30;

void printCalls() {
  for (const auto& [call, result] : takeDriverCalls()) {
    const std::string_view name = call;
    if (result == CUDA_SUCCESS && (name.ends_with("GetAttribute") || name == "cuCtxGetDevice"))
      continue;
    printTo(stderr, "{:<35} {:<30}  {}\n", fmt::format("[{}]", name), errorName(result),
            errorText(result));
  }
}

void requireOnePointer(const std::string& kernel, const std::vector<size_t>& parameterBytes) {
  if (parameterBytes.empty() || parameterBytes == std::vector{sizeof(CUdeviceptr)}) return;
  throw InputError(fmt::format(
      "{} takes parameters of {} bytes, and `load` supplies one pointer. Use `run --probe` for it.",
      kernel, fmt::join(parameterBytes, ", ")));
}

std::vector<size_t> parameterBytesOf(const Function& function) {
  std::vector<size_t> sizes;
  size_t offset = 0;
  size_t size = 0;
  while (GB10_CUDA_TRY(cuFuncGetParamInfo, function.handle(), sizes.size(), &offset, &size) ==
         CUDA_SUCCESS) {
    sizes.push_back(size);
  }
  takeDriverCalls();
  return sizes;
}

void requireRoomForDriverRoutines(const Device& device, ByteView image) {
  const uint64_t needed = device.syscallHeadroomBytes();
  const uint64_t available = device.availableBytes();
  if (available >= needed || !mayImportDriverRoutine(image, device.sm())) return;
  throw EnvironmentError(
      fmt::format("the image may import a driver routine, which needs {} MB available, and there "
                  "are {} MB. Stop other work and try again",
                  needed / 1'000'000, available / 1'000'000));
}

class Load : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("CUBIN", path_, "FILE", "A cubin, a fatbin or PTX");
    arguments.requiredText("KERNEL", kernel_, "NAME", "A kernel that takes one pointer");
    arguments.number("block", block_, 0, UINT32_MAX, "Threads in a block");
    arguments.number("grid", grid_, 0, UINT32_MAX, "Blocks, or clusters if clusterX is above 1");
    arguments.number("clusterX", cluster_, 0, UINT32_MAX, "Blocks in a cluster");
    arguments.number("smem_bytes", sharedBytes_, 0, INT32_MAX, "Dynamic shared memory");
    arguments.number("--device", device_, 0, 1023, "The GPU's CUDA ordinal");
    arguments.seconds("--timeout", timeoutSeconds_, "The deadline");
    arguments.footer(
        "The output starts as zeros and has 16 bytes a thread, from 4 KiB to 64 MiB. Its first\n"
        "eight words are printed. Whatever the driver accepts is launched, patched or not.\n"
        "Exit status: 1 at the first step that fails, or after --timeout; 2 for bad usage or\n"
        "input; 3 if there is too little memory.");
  }

  Exit run() override {
    checkImage(withoutCupysHash(MappedFile(path_, kMaxImageBytes).bytes()));
    shape();
    const GpuLock turn;
    Child child({programFolder() / "gb10-cts", "load-unsupervised", "--device",
                 std::to_string(device_), "--", path_, kernel_, std::to_string(block_),
                 std::to_string(grid_), std::to_string(cluster_), std::to_string(sharedBytes_)},
                {}, STDOUT_FILENO, STDERR_FILENO);
    const std::optional<ExitStatus> status = child.wait(Seconds(timeoutSeconds_));
    if (status && status->code >= 0 && status->code <= 3) return static_cast<Exit>(status->code);
    printTo(stderr, "gb10-cts: {}\n",
            status ? "the launch ended with " + status->describe()
                   : fmt::format("timeout: no result in {} s (--timeout)", timeoutSeconds_));
    return Exit::kFail;
  }

 protected:
  void checkImage(ByteView image) const {
    constexpr std::string_view kFatbinMagic = "\x50\xED\x55\xBA";
    if (asText(image).starts_with(kFatbinMagic)) return;
    if (!contains(asText(image), {"\0", 1}) && contains(asText(image), ".version")) return;
    CubinInfo cubin;
    try {
      cubin = readCubin(image);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", path_, error.what()));
    }
    if (const KernelInfo* const kernel = cubin.findKernel(kernel_)) {
      std::vector<size_t> sizes;
      for (const KernelParameter& parameter : kernel->parameters) sizes.push_back(parameter.size);
      requireOnePointer(kernel_, sizes);
    }
  }

  LaunchShape shape() const {
    const uint64_t blocks = grid_ * std::max<uint64_t>(cluster_, 1);
    if (blocks > UINT32_MAX) throw InputError("grid times clusterX does not fit 32 bits");
    return {.grid = static_cast<unsigned>(blocks),
            .block = static_cast<unsigned>(block_),
            .cluster = cluster_ > 1 ? std::optional(Dim3(cluster_)) : std::nullopt,
            .sharedBytes = static_cast<unsigned>(sharedBytes_)};
  }

  std::string path_;
  std::string kernel_;
  uint64_t device_ = 0;

 private:
  uint64_t block_ = 32;
  uint64_t grid_ = 1;
  uint64_t cluster_ = 1;
  uint64_t sharedBytes_ = 0;
  double timeoutSeconds_ = 30;
};

class UnsupervisedLoad : public Load {
 public:
  Exit run() override {
    dieWithParent();
    const MappedFile file(path_, kMaxImageBytes);
    const ByteView image = withoutCupysHash(file.bytes());
    const Device device(device_);
    printCalls();
    printTo(
        stderr, "# device: {}  sm_{}\n# smem cap (default/optin/reserved): {} / {} / {} bytes\n",
        device.name(), device.sm(),
        device.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK), device.maxSharedBytes(),
        device.attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK));
    checkImage(image);
    requireRoomForDriverRoutines(device, image);
    // Declared here, so that freeing them prints no call after the one that failed.
    std::optional<Module> module;
    MemoryPool pool;
    std::optional<GuardedBuffer> out;
    try {
      const Function& function = lookUp(module.emplace(image), image);
      stage_ = "configure";
      function.configure(shape());
      return launch(function, out.emplace(pool, outputBytes()));
    } catch (const DriverError& error) {
      printCalls();
      printTo(stderr, "gb10-cts: failed at {}: {}\n", stage_, error.what());
      return Exit::kFail;
    }
  }

 private:
  /// At least 4096 bytes, and room for four words from each thread of any sensible launch.
  size_t outputBytes() const {
    const double wanted = 16.0 * shape().grid.x * shape().block.x;
    return static_cast<size_t>(std::clamp(wanted, 4096.0, 64.0 * (1 << 20)));
  }

  const Function& lookUp(Module& module, ByteView image) {
    stage_ = "function";
    const Function& function = module.function(kernel_);
    printCalls();
    if (!looksLikeCubin(image)) requireOnePointer(kernel_, parameterBytesOf(function));
    return function;
  }

  Exit launch(const Function& function, GuardedBuffer& out) {
    out.write(Bytes(out.size()));
    stage_ = "launch";
    function.enqueue(shape(), {out});
    printCalls();
    stage_ = "sync";
    GB10_CUDA(cuCtxSynchronize);
    printCalls();
    std::array<uint32_t, 8> words{};
    out.read({reinterpret_cast<uint8_t*>(words.data()), sizeof words});
    printTo(stderr, "# out[0..7]: {:08x}\n", fmt::join(words, " "));
    const std::string damage = out.guardDamage();
    if (damage.empty()) return Exit::kPass;
    printTo(stderr, "gb10-cts: the kernel wrote outside its output: {}\n", damage);
    return Exit::kFail;
  }

  std::string_view stage_ = "load";
};

const bool kAdded = addCommand<Load>("load", "Launch one kernel, and show each driver call") &&
                    addCommand<UnsupervisedLoad>("load-unsupervised", "");

}  // namespace
}  // namespace gb10
