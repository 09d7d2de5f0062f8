#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "fixtures/conv/conv_layout.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/bench/bench_report.h"
#include "tools/cli/command.h"

namespace gb10 {
namespace {

// Far beyond any memory, and far from overflowing a count of bytes.
constexpr double kMostElements = 0x1p40;

ConvShape parseShape(const std::string& text, unsigned width) {
  const std::string lower = lowerCase(text);
  const std::vector<std::string> parts = split(lower, 'x');
  if (parts.size() < 2 || parts.size() > 3 || join(parts, "x") != lower) {
    throw InputError(fmt::format("--shape: '{}' is not CHANNELSxTOKENS or CHANNELSxTOKENSxSEQS",
                                 shortened(text, 40)));
  }
  const auto size = [&](const char* what, size_t index) -> unsigned {
    return index < parts.size() ? parseNumber(what, trimmed(parts[index]), 1, UINT32_MAX) : 1;
  };
  const ConvShape shape{width, size("--shape: channels", 0), size("--shape: tokens", 1),
                        size("--shape: seqs", 2)};
  if (static_cast<double>(shape.inputRows()) * shape.channels * shape.seqs > kMostElements) {
    throw InputError(fmt::format("--shape: {} has more than 2^40 elements", text));
  }
  return shape;
}

class Bench : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("--shape", shapes_, "CxT[xS]",
                    "Channels, tokens and sequences (default: five of prefill, one of decode)");
    arguments.texts("--type", types_, "NAME", "f32, bf16 or f16 (default: f32 and bf16)");
    arguments.number("--width", width_, 1, 1024, "The number of taps");
    arguments.text("--ssm-library", library_, "FILE", "Also times this library's conv, in f32");
    arguments.text("--ssm-symbol", symbol_, "NAME", "The function in that library");
    arguments.number("--device", device_, 0, INT32_MAX, "The GPU's ordinal");
    arguments.flag("--json", json_, "Prints JSON instead of a table");
  }

  Exit run() override {
    const std::vector<ConvOperation> planned = operations();
    std::optional<ConvLibrary> user = usersLibrary(planned);
    try {
      const Device device(device_);
      ConvBench bench(device, std::move(user));
      for (const ConvOperation& operation : planned) bench.requireMemory(operation);
      return measure(device, bench, planned);
    } catch (const DriverError& error) {
      if (!isFault(error.code())) throw EnvironmentError(error.what());
      printTo(stderr, "A kernel faulted: {}. `gb10-cts run --suite ssm_conv` narrows it down.\n",
              error.what());
      return Exit::kFail;
    }
  }

 private:
  std::vector<ConvOperation> operations() {
    if (types_.empty()) types_ = {"f32", "bf16"};
    if (shapes_.empty()) {
      shapes_ = {"1536x2048", "5376x2048", "8192x4096", "10240x8192", "8192x512x16", "8192x1x256"};
    }
    std::vector<ConvOperation> all;
    for (const std::string& type : types_) {
      for (const std::string& shape : shapes_) {
        all.push_back({convFormat(lowerCase(type)), parseShape(shape, width_), false, true});
      }
    }
    return all;
  }

  std::optional<ConvLibrary> usersLibrary(const std::vector<ConvOperation>& planned) const {
    if (library_.empty() && symbol_.empty()) return {};
    if (library_.empty() || symbol_.empty()) {
      throw InputError("--ssm-library and --ssm-symbol need each other");
    }
    if (std::ranges::count(planned, kF32, &ConvOperation::format) == 0) {
      throw InputError("--ssm-library: the function is f32, which --type leaves out");
    }
    for (const ConvOperation& operation : planned) {
      if (operation.shape.inputRows() * operation.shape.channels <= UINT32_MAX) continue;
      throw InputError("--shape: a sequence is longer than the function's 32-bit stride allows");
    }
    return ConvLibrary(library_, symbol_);
  }

  Exit measure(const Device& device, ConvBench& bench,
               const std::vector<ConvOperation>& planned) const {
    if (!json_) printTo(stdout, "{}", benchHeading(device.name(), width_));
    std::vector<ConvTiming> timings;
    Exit status = Exit::kPass;
    for (const ConvOperation& operation : planned) {
      const ConvTiming& timing = timings.emplace_back(bench.measure(operation));
      for (const KernelTiming& kernel : timing.kernels) {
        if (!kernel.failure.empty()) status = Exit::kFail;
      }
      if (!json_) printTo(stdout, "{}", benchLines(timing));
      std::fflush(stdout);
    }
    if (json_) printTo(stdout, "{}", benchJson(device.name(), device.driverVersion(), timings));
    return status;
  }

  std::vector<std::string> shapes_;
  std::vector<std::string> types_;
  uint64_t width_ = 4;
  std::string library_;
  std::string symbol_;
  uint64_t device_ = 0;
  bool json_ = false;
};

const bool kAdded = addCommand<Bench>("bench", "Check and time the SSM conv kernels beside a copy");

}  // namespace
}  // namespace gb10
