// The cases of `run --probe FILE`.
#include "fixtures/probe_file/probe_file.h"

#include <set>

#include "fixtures/probe/probe.h"
#include "suites/user/run_case.h"
#include "support/redaction.h"

namespace gb10 {
namespace {

using probe_file::ProbeFile;
using probe_file::Program;

ProbeFile& probeFile() {
  static ProbeFile file = [] {
    ProbeFile read(runSettings().probeFile, runSettings().seed);
    validate(read, Target::parse(runSettings().target));
    return read;
  }();
  return file;
}

bool expectsCompileRefusal(const Params& params) {
  return probeFile().expectation(params).stage == Stage::kCompile;
}

/// What must compile. The core gives each a case of its own, and compiles them ahead.
std::vector<Build> buildsOf(const Params& params) {
  std::vector<Build> builds;
  if (!expectsCompileRefusal(params)) builds.push_back(probeFile().program(params).build);
  if (probeFile().expectation(params).outcome != Outcome::kOk) return builds;
  if (const auto reference = probeFile().reference(params)) builds.push_back(reference->build);
  return builds;
}

/// The first case of each image that needs more than a compilation that succeeds.
Matrix imagesToPrepare() {
  std::set<std::pair<std::string, Stage>> seen;
  return probeFile().matrix().where([&](const Params& params) {
    const Program program = probeFile().program(params);
    const Stage end = std::min(probeFile().expectation(params).stage, Stage::kConfigure);
    const bool onlyCompiles = program.kind == Program::Kind::kCuda && end != Stage::kCompile &&
                              !probeFile().root().find("patch");
    return !onlyCompiles && seen.emplace(program.identity(), end).second;
  });
}

ProbeSpec withoutFile(std::string about) {
  return {.about = std::move(about),
          .source = {Basis::kUser, "docs/probe-files.md"},
          .matrix = Matrix(std::vector<Matrix::Point>()),
          .whyNotOmittable = "The kernel is the user's.",
          .audience = Audience::kProbeFile};
}

ProbeSpec imageProbe() {
  ProbeSpec spec =
      withoutFile("A probe file's image can be made, or is refused as the file expects.");
  spec.needsGpu = false;
  // With a GPU, the file's own cases go through the same stages.
  if (runSettings().probeFile.empty() || !runSettings().offline) return spec;
  spec.matrix = imagesToPrepare();
  spec.run = [](Case& test) { prepareImage(test, probeFile()); };
  return spec;
}

ProbeSpec fileProbe() {
  ProbeSpec spec = withoutFile("A probe file's kernel gives what the file expects.");
  if (runSettings().probeFile.empty()) return spec;
  spec.about =
      probeFile().root().find("about") ? redacted(probeFile().root().textOr("about")) : spec.about;
  spec.matrix = probeFile().matrix();
  spec.moreBuilds = buildsOf;
  spec.risky = true;
  spec.inputs = [] { return probeFile().inputs(Target::parse(runSettings().target)); };
  spec.run = [](Case& test) { runUserCase(test, probeFile()); };
  return spec;
}

}  // namespace

GB10_PROBE(user, Image, {imageProbe()})
GB10_PROBE(user, File, {fileProbe()})

}  // namespace gb10
