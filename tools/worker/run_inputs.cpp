#include "tools/worker/run_inputs.h"

#include <fmt/core.h>

#include "fixtures/toolchain/ptxas.h"
#include "support/random.h"
#include "support/text.h"

namespace gb10 {

Fields describeInputs(const Catalog& catalog, const Path& report) {
  const RunSettings& settings = catalog.settings;
  Fields digests;
  const auto addFile = [&](std::string_view name, const Path& file) {
    requireOtherFile(report, file);
    digests.set(name, digestOfFile(file));
  };
  if (!settings.ssmLibrary.empty()) addFile("ssm_library", settings.ssmLibrary);
  if (!settings.ptxas.empty()) addFile("ptxas", Ptxas(settings.ptxas).path());
  std::vector<std::string> ofProbeFiles;
  for (const Probe& probe : catalog.probes()) {
    if (!probe.isUsers() || !probe.spec().inputs) continue;
    const UserInputs inputs = probe.spec().inputs();
    for (const Path& file : inputs.files) requireOtherFile(report, file);
    ofProbeFiles.push_back(inputs.digest);
  }
  if (ofProbeFiles.size() > 1)
    ofProbeFiles = {fmt::format("{:016x}", stableHash(join(ofProbeFiles, " ")))};
  if (!ofProbeFiles.empty()) digests.set("probe_file", ofProbeFiles.front());
  return digests;
}

}  // namespace gb10
