#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

#include "fixtures/conv/conv_layout.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/bench/bench_report.h"
#include "tools/bench/watchdog.h"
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

std::vector<std::string> orElse(const std::vector<std::string>& given,
                                const std::vector<std::string>& usual) {
  return given.empty() ? usual : given;
}

void requireWorkForF32Signature(const std::vector<ConvWorkload>& planned) {
  const auto isF32 = [](const ConvWorkload& workload) { return workload.operation.format == kF32; };
  if (std::ranges::none_of(planned, isF32)) {
    throw InputError("--ssm-library: the function is f32, which --type leaves out");
  }
  if (std::ranges::none_of(planned, &ConvWorkload::isBasic)) {
    throw InputError(
        "--ssm-symbol: this work needs a function that takes the struct, as NAME:struct");
  }
  for (const ConvWorkload& workload : planned) {
    const ConvShape& shape = workload.operation.shape;
    if (shape.inputRows() * shape.channels <= UINT32_MAX) continue;
    throw InputError("--shape: a sequence is longer than the function's 32-bit stride allows");
  }
}

std::vector<std::string> usualShapes(const std::string& kind, const std::string& layout) {
  if (kind == "update")
    return {"1536x1x256", "5376x1x256", "8192x1x256", "10240x1x256", "8192x1x1", "8192x1x8"};
  if (kind == "packed") return {"1536x2048x8", "5376x2048x8", "8192x4096x16", "10240x8192x16"};
  std::vector<std::string> shapes = {"1536x2048", "5376x2048", "8192x4096", "10240x8192",
                                     "8192x512x16"};
  if (layout == "channels") shapes.emplace_back("8192x1x256");
  return shapes;
}

class Bench : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("--operation", kinds_, "NAME", "prefill, packed or update");
    arguments.texts("--layout", layouts_, "NAME",
                    "What is contiguous: channels, time, time-to-channels or channels-to-time");
    arguments.text("--state", state_, "NAME",
                   "Where the history is: src, none, or a state by channels or time "
                   "(default: src for a prefill, but none in the layout time; otherwise channels)");
    arguments.texts("--shape", shapes_, "CxT[xS]",
                    "Channels, tokens and sequences (default: those of some models)");
    arguments.texts("--type", types_, "NAME", "f32, bf16 or f16 (default: f32 and bf16)");
    arguments.flag("--f32-weights", f32Weights_, "The weights are f32, whatever the type");
    arguments.number("--width", width_, 1, 1024, "The number of taps");
    arguments.text("--ssm-library", library_, "FILE", "Also times this library's conv");
    arguments.text("--ssm-symbol", symbol_, "NAME",
                   "Its function; NAME:struct if that takes the struct");
    arguments.number("--timeout", timeout_, 1, 86400,
                     "Seconds after which a kernel counts as hung");
    arguments.number("--device", device_, 0, INT32_MAX, "The GPU's ordinal");
    arguments.flag("--json", json_, "Prints JSON instead of a table");
    arguments.footer(
        "With no options it times each kind of work that has a tuned kernel. With --shape alone "
        "it\n"
        "times a prefill. Packed sequences share the T tokens. They and updates get shuffled "
        "slots.\n"
        "Exit status: 1 if a kernel is wrong or hangs; 2 for bad usage or input; 3 if it cannot "
        "run.");
  }

  Exit run() override {
    const std::vector<ConvWorkload> planned = workloads();
    std::optional<ConvLibrary> user = usersLibrary(planned);
    try {
      const Device device(device_);
      deviceName_ = device.name();
      driverVersion_ = device.driverVersion();
      ConvBench bench(device, std::move(user), Seconds(timeout_), [this](const ConvTiming& timing) {
        add(timing);
        finish();
        abandon();
      });
      for (const ConvWorkload& workload : planned) bench.requireMemory(workload);
      if (!json_) printTo(stdout, "{}", benchHeading(deviceName_, width_));
      for (const ConvWorkload& workload : planned) add(bench.measure(workload));
      return finish();
    } catch (const DriverError& error) {
      if (!isFault(error.code())) throw EnvironmentError(error.what());
      printTo(stderr, "A kernel faulted: {}. `gb10-cts run --suite ssm_conv` narrows it down.\n",
              error.what());
      return Exit::kFail;
    }
  }

 private:
  /// Without the usual clean-up, which would wait for what hangs.
  [[noreturn]] static void abandon() {
    std::fflush(nullptr);
    std::_Exit(static_cast<int>(Exit::kFail));
  }

  /// Pairs of an operation and a layout. With no option that narrows it, each that has a kernel.
  std::vector<std::pair<std::string, std::string>> kindsAndLayouts() const {
    if (kinds_.empty() && layouts_.empty() && shapes_.empty() && state_.empty()) {
      return {{"prefill", "channels"},
              {"prefill", "time"},
              {"prefill", "time-to-channels"},
              {"packed", "channels"},
              {"update", "channels"}};
    }
    std::vector<std::pair<std::string, std::string>> pairs;
    for (const std::string& kind : orElse(kinds_, {"prefill"})) {
      for (const std::string& layout : orElse(layouts_, {"channels"})) {
        pairs.emplace_back(lowerCase(kind), lowerCase(layout));
      }
    }
    return pairs;
  }

  std::vector<ConvWorkload> workloads() const {
    std::vector<ConvWorkload> all;
    for (const auto& [kind, layout] : kindsAndLayouts()) {
      for (const std::string& type : orElse(types_, {"f32", "bf16"})) {
        for (const std::string& shape : orElse(shapes_, usualShapes(kind, layout))) {
          const ConvOperation operation{.format = convFormat(lowerCase(type)),
                                        .shape = parseShape(shape, width_),
                                        .f32Weights = f32Weights_};
          all.push_back(ConvWorkload::make(kind, layout, lowerCase(state_), operation));
        }
      }
    }
    return all;
  }

  std::optional<ConvLibrary> usersLibrary(const std::vector<ConvWorkload>& planned) const {
    if (library_.empty() && symbol_.empty()) return {};
    if (library_.empty() || symbol_.empty()) {
      throw InputError("--ssm-library and --ssm-symbol need each other");
    }
    const Watchdog watchdog(Seconds(timeout_), [this] {
      printTo(stderr, "{} did not load within --timeout, {} s.\n", library_, timeout_);
      abandon();
    });
    ConvLibrary library(library_, symbol_);
    if (!library.takesStruct()) requireWorkForF32Signature(planned);
    return library;
  }

  void add(const ConvTiming& timing) {
    const std::string kind = timing.workload.describe();
    const bool isNewKind =
        timings_.empty() ? !timing.workload.isBasic() : timings_.back().workload.describe() != kind;
    timings_.push_back(timing);
    if (json_) return;
    printTo(stdout, "{}{}", isNewKind ? '\n' + kind + '\n' : "", benchLines(timing));
    std::fflush(stdout);
  }

  Exit finish() const {
    if (json_) printTo(stdout, "{}", benchJson(deviceName_, driverVersion_, timings_));
    for (const ConvTiming& timing : timings_) {
      for (const KernelTiming& kernel : timing.kernels) {
        if (!kernel.failure.empty() && !kernel.isUnsupported) return Exit::kFail;
      }
    }
    return Exit::kPass;
  }

  std::vector<std::string> kinds_;
  std::vector<std::string> layouts_;
  std::string state_;
  std::vector<std::string> shapes_;
  std::vector<std::string> types_;
  bool f32Weights_ = false;
  uint64_t width_ = 4;
  std::string library_;
  std::string symbol_;
  uint64_t timeout_ = 60;
  uint64_t device_ = 0;
  bool json_ = false;

  std::string deviceName_;
  std::string driverVersion_;
  std::vector<ConvTiming> timings_;
};

const bool kAdded = addCommand<Bench>("bench", "Check and time the SSM conv kernels beside a copy");

}  // namespace
}  // namespace gb10
