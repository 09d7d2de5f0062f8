#include "tools/bench/bench_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace gb10 {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kStart = "{:<5} {:<24} {:<6}";

double gigabytesPerSecond(const ConvTiming& timing, double microseconds) {
  return static_cast<double>(timing.bytes) / microseconds / 1000;
}

std::string figuresOf(const ConvTiming& timing, const KernelTiming& kernel) {
  if (kernel.isUnsupported) return "  unsupported";
  if (!kernel.failure.empty()) return "  FAILED: " + kernel.failure;
  const std::string speed = fmt::format("{:11.2f} {:8.1f}", kernel.microseconds,
                                        gigabytesPerSecond(timing, kernel.microseconds));
  // After a time-out there is no copy.
  if (timing.copyMicroseconds() == 0) return speed;
  return speed + fmt::format(" {:7.1f}%", 100 * timing.copyMicroseconds() / kernel.microseconds);
}

Json toJson(const ConvTiming& timing) {
  Json kernels = Json::array();
  for (const KernelTiming& kernel : timing.kernels) {
    Json entry = {{"name", kernel.kernel}, {"correct", kernel.failure.empty()}};
    if (kernel.failure.empty()) {
      entry["time_us"] = kernel.microseconds;
      entry["gb_per_s"] = gigabytesPerSecond(timing, kernel.microseconds);
      if (timing.copyMicroseconds() > 0)
        entry["share_of_copy"] = timing.copyMicroseconds() / kernel.microseconds;
    } else {
      if (kernel.isUnsupported) entry["unsupported"] = true;
      entry["reason"] = kernel.failure;
    }
    kernels.push_back(std::move(entry));
  }
  const ConvWorkload& workload = timing.workload;
  const ConvShape& shape = workload.operation.shape;
  Json result = {{"operation", workload.kind},
                 {"layout", workload.layout},
                 {"state", workload.state},
                 {"type", workload.operation.format.name},
                 {"weights_type", workload.operation.weightFormat().name},
                 {"width", shape.width},
                 {"channels", shape.channels},
                 {"tokens", shape.tokens},
                 {"seqs", shape.seqs},
                 {"bytes", timing.bytes},
                 {"buffer_sets", timing.bufferSets},
                 {"copy", nullptr},
                 {"kernels", std::move(kernels)}};
  if (timing.copyMicroseconds() > 0) {
    result["copy"] = {{"time_us", timing.copyMicroseconds()},
                      {"driver_time_us", timing.driverCopyMicroseconds},
                      {"kernel_time_us", timing.kernelCopyMicroseconds}};
  }
  return result;
}

}  // namespace

std::string benchHeading(const std::string& deviceName, unsigned width) {
  return fmt::format("{}; width {} with SiLU; medians of {} graph replays\n\n", deviceName, width,
                     GraphTimer::kReplays) +
         fmt::format(kStart, "type", "channels x tokens x seqs", "kernel") +
         fmt::format("{:>11} {:>8} {:>8}\n", "time (us)", "GB/s", "of copy");
}

std::string benchLines(const ConvTiming& timing) {
  const ConvShape& shape = timing.workload.operation.shape;
  const std::string size = fmt::format("{}x{}x{}", shape.channels, shape.tokens, shape.seqs);
  std::vector<KernelTiming> kernels = timing.kernels;
  if (timing.copyMicroseconds() > 0) {
    kernels.insert(kernels.begin(), {"copy", "", timing.copyMicroseconds()});
  }
  std::string lines;
  for (const KernelTiming& kernel : kernels) {
    lines += fmt::format(kStart, timing.workload.operation.format.name, size, kernel.kernel);
    lines += figuresOf(timing, kernel) + '\n';
  }
  return lines;
}

std::string benchJson(const std::string& deviceName, const std::string& driverVersion,
                      const std::vector<ConvTiming>& timings) {
  Json document = {{"format_version", 1},
                   {"device", deviceName},
                   {"driver", driverVersion},
                   {"results", Json::array()}};
  for (const ConvTiming& timing : timings) document["results"].push_back(toJson(timing));
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace gb10
