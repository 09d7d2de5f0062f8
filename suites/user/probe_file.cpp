// The cases of `run --probe PATH...`.
#include "fixtures/probe_file/probe_file.h"

#include <memory>

#include "fixtures/probe/spec.h"
#include "fixtures/probe_file/probe_set.h"
#include "fixtures/recording/folder.h"
#include "suites/user/replay/capture_probe.h"
#include "suites/user/run_case.h"
#include "support/redaction.h"

namespace gb10 {
namespace {

using probe_file::ProbeFile;

/// A file is read when one of its probes is first needed.
class UserProbes {
 public:
  UserProbes(probe_file::NamedProbeFile named, const RunSettings& settings)
      : named_(std::move(named)), settings_(settings) {}

  ProbeSpec imageProbe() {
    ProbeSpec spec = commonSpec(
        "A probe file's kernel compiles, and its case fits the target's rules and limits.");
    spec.needsGpu = false;
    // With a GPU, the file's own cases go through the same stages.
    spec.matrix = settings_.offline ? file().matrix() : Matrix(std::vector<Matrix::Point>());
    spec.run = [this](Case& test) { checkOffline(test, file()); };
    return spec;
  }

  ProbeSpec fileProbe() {
    ProbeSpec spec = commonSpec(redacted(
        file().root().textOr("about", "A probe file's kernel gives what the file expects.")));
    spec.matrix = file().cases();
    spec.moreBuilds = [this](const Params& params) { return buildsOf(params); };
    spec.risky = true;
    spec.inputs = [this] { return file().inputs(Target::parse(settings_.target)); };
    spec.run = [this](Case& test) { runUserCase(test, file()); };
    return spec;
  }

 private:
  ProbeFile& file() {
    if (!file_) file_.emplace(named_.path, settings_.seed);
    return *file_;
  }

  ProbeSpec commonSpec(std::string about) {
    return {.about = std::move(about),
            .source = {Basis::kUser, "docs/probe-files.md"},
            .whyNotOmittable = "The kernel is the user's.",
            .validate = [this] { validate(file(), Target::parse(settings_.target)); }};
  }

  /// What must compile. The core gives each a case of its own, and compiles them ahead.
  std::vector<Build> buildsOf(const Params& params) {
    const Expectation expectation = file().expectation(params);
    std::vector<Build> builds;
    if (expectation.stage != Stage::kCompile) builds.push_back(file().program(params).build);
    if (expectation.outcome == Outcome::kOk) {
      if (const auto reference = file().reference(params)) builds.push_back(reference->build);
    }
    for (Build& build : builds) {
      if (!named_.name.empty()) build.name.insert(0, named_.name + '_');
    }
    return builds;
  }

  probe_file::NamedProbeFile named_;
  const RunSettings& settings_;
  std::optional<ProbeFile> file_;
};

std::vector<ProbeDeclaration> probesOfFiles(const RunSettings& settings) {
  std::vector<ProbeDeclaration> probes;
  for (const probe_file::NamedProbeFile& named : probe_file::findProbeFiles(settings.probes)) {
    if (recording::Folder::isAt(named.path)) {
      probes.push_back(
          {"Capture" + named.name,
           [path = named.path](const RunSettings&) { return replay::probeOfCapture(path); },
           SourceLine::here()});
      continue;
    }
    const auto made = std::make_shared<UserProbes>(named, settings);
    probes.push_back({"Image" + named.name,
                      [made](const RunSettings&) { return made->imageProbe(); },
                      SourceLine::here()});
    probes.push_back({"File" + named.name, [made](const RunSettings&) { return made->fileProbe(); },
                      SourceLine::here()});
  }
  return probes;
}

}  // namespace

GB10_SUITE(user, {.title = "Your own probe files", .place = 1000, .probesOfFiles = probesOfFiles})

}  // namespace gb10
