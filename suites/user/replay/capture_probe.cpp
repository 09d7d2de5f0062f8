#include "suites/user/replay/capture_probe.h"

#include <map>
#include <memory>

#include <fmt/core.h>

#include "fixtures/cubin/kernel_names.h"
#include "suites/user/blame/optimisation.h"
#include "suites/user/replay/replay_case.h"
#include "support/error.h"

namespace gb10::replay {
namespace {

constexpr const char* kLaunchAxis = "launch";

struct Captured {
  recording::Folder folder;
  /// By the last part of their ids.
  std::map<std::string, recording::Launch> launches;
};

/// "at_native_reduce_kernel_3fa09c1e". The digits tell apart the kernels that share a name.
std::string labelOf(const recording::Launch& launch) {
  constexpr size_t kLongest = 240;
  const std::string letters = plainNameOf(launch.kernel).substr(0, kLongest);
  return fmt::format("{}_{:08x}{}", letters, launch.codeId() >> 32,
                     launch.number > 1 ? fmt::format("_launch{}", launch.number) : "");
}

}  // namespace

ProbeSpec probeOfCapture(const Path& path) {
  const auto captured = std::make_shared<Captured>(Captured{recording::Folder(path)});
  std::vector<Matrix::Point> points;
  std::string all;
  for (recording::Launch& launch : captured->folder.launches()) {
    const std::string label = labelOf(launch);
    all += std::to_string(stableHash(textOf(launch)));
    points.push_back({label, {{kLaunchAxis, label}}});
    captured->launches.emplace(label, std::move(launch));
  }
  if (points.empty())
    throw InputError(fmt::format("--probe: the capture {} holds no launch", path.string()));
  return {
      .about = "A launch that was captured gives the same answer again, and without optimisation.",
      .source = {Basis::kUser, "docs/capture.md"},
      .matrix = Matrix(std::move(points)),
      .whyNotOmittable = "The kernel is the user's.",
      .risky = true,
      .traits = {Trait::kReplaysCapture},
      .inputs =
          [captured, digest = fmt::format("{:016x}", stableHash(all))] {
            return UserInputs{{captured->folder.manifest()}, digest};
          },
      .warm =
          [captured](const Params& params, Target target, const RunSettings& settings) {
            const recording::Launch& launch = captured->launches.at(params.text(kLaunchAxis));
            if (!launch.ptx || launch.sm != target.sm) return;
            blame::assembleAhead(std::string(asText(captured->folder.get(*launch.ptx))),
                                 launch.kernel, launch.shape.block, target, settings);
          },
      .run =
          [captured](Case& test) {
            replayLaunch(test, captured->folder,
                         captured->launches.at(test.params().text(kLaunchAxis)));
          }};
}

}  // namespace gb10::replay
