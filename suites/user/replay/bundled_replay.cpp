#include "suites/user/replay/bundled_replay.h"

#include <fmt/core.h>

#include "fixtures/cubin/contents.h"
#include "fixtures/probe/capture.h"
#include "fixtures/probe/capture_layout.h"
#include "reports/render/escape.h"
#include "suites/user/bundled_launch.h"

namespace gb10::replay {
namespace {

using recording::Region;

Bytes joined(const recording::Folder& folder, const Region& region,
             const std::vector<recording::Blob>& chunks, const blame::Answer& changes) {
  Bytes all;
  for (const recording::Blob& chunk : chunks) {
    const auto changed = changes.pieces.find(region.address + all.size());
    const Bytes bytes = changed != changes.pieces.end() ? changed->second : folder.get(chunk);
    all.insert(all.end(), bytes.begin(), bytes.end());
  }
  return all;
}

}  // namespace

void attachSource(Case& test, const recording::Launch& launch, const Image& image,
                  const std::string& ptx) {
  if (!ptx.empty())
    attachPtx(test, ptx, launch.kernel, "-O3", capture::fileOfImage(image.info.sha256, true));
}

void describeProgram(Case& test, const recording::Folder& folder, const recording::Launch& launch,
                     const Image& image, const blame::Finding& finding,
                     const blame::Answer& right) {
  const bool mayVary = !finding.control && dependencesOf(image.bytes, launch.kernel).mayVary();
  Capture(test).describeProgram("replay_user.h", [&](Script& script) {
    const BundledKernel kernel(test, script, image, launch.kernel, finding);
    for (const Region& region : launch.regions) {
      std::string name;
      if (region.variable.empty()) {
        name = script.allocate(region.bytes);
      } else {
        name = script.newName("variable");
        script.add(fmt::format("const CUdeviceptr {} = variable({}, {}, {});", name,
                               kernel.module(), cppString(region.variable), region.bytes));
      }
      script.nameMemory(region.address, region.bytes, name);
    }
    const auto dataOf = [&](const Region& region, const auto& chunks,
                            const blame::Answer& changes) {
      return script.isOpen() ? script.data(joined(folder, region, chunks, changes), "memory") : "";
    };
    kernel.runAndCheck([&] {
      for (const Region& region : launch.regions)
        script.upload(script.address(region.address), dataOf(region, region.before, {}));
      std::vector<std::string> arguments;
      for (const Bytes& parameter : launch.parameters)
        arguments.push_back(script.data(parameter, "argument"));
      kernel.launch(launch.shape, arguments);
      for (const Region& region : launch.regions) {
        const std::string memory = script.address(region.address);
        const std::string output = script.download(memory, region.bytes);
        const std::string expected = dataOf(region, region.after, right);
        script.add(mayVary ? fmt::format("compareWithCapture({}, {});", output, expected)
                           : fmt::format("expectEqual(\"bytes of {}\", {}, 0, {}, 1);", memory,
                                         output, expected));
      }
    });
  });
}

}  // namespace gb10::replay
