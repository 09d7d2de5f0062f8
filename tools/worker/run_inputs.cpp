#include "tools/worker/run_inputs.h"

#include "fixtures/probe/spec.h"
#include "fixtures/toolchain/ptxas.h"

namespace gb10 {

Fields describeInputs(const Path& report) {
  const RunSettings& settings = runSettings();
  Fields digests;
  const auto addFile = [&](std::string_view name, const Path& file) {
    requireOtherFile(report, file);
    digests.set(name, digestOfFile(file));
  };
  if (!settings.ssmLibrary.empty()) addFile("ssm_library", settings.ssmLibrary);
  if (!settings.ptxas.empty()) addFile("ptxas", Ptxas(settings.ptxas).path());
  for (const Probe& probe : probes()) {
    if (settings.probeFile.empty() || probe.suite != "user" || !probe.spec().inputs) continue;
    const UserInputs inputs = probe.spec().inputs();
    for (const Path& file : inputs.files) requireOtherFile(report, file);
    digests.set("probe_file", inputs.digest);
  }
  return digests;
}

}  // namespace gb10
