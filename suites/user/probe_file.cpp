// The cases of `run --probe PATH...`.
#include "fixtures/probe_file/probe_file.h"

#include <memory>

#include "fixtures/probe/selection.h"
#include "fixtures/probe_file/probe_set.h"
#include "suites/user/run_case.h"
#include "support/redaction.h"

namespace gb10 {
namespace {

using probe_file::ProbeFile;

/// A file is read when one of its probes is first needed.
class UserProbes {
 public:
  explicit UserProbes(probe_file::NamedProbeFile named) : named_(std::move(named)) {}

  ProbeSpec imageProbe() {
    ProbeSpec spec = commonSpec(
        "A probe file's kernel compiles, and its case fits the target's rules and limits.");
    spec.needsGpu = false;
    // With a GPU, the file's own cases go through the same stages.
    spec.matrix = runSettings().offline ? file().matrix() : Matrix(std::vector<Matrix::Point>());
    spec.run = [this](Case& test) { checkOffline(test, file()); };
    return spec;
  }

  ProbeSpec fileProbe() {
    ProbeSpec spec = commonSpec(redacted(
        file().root().textOr("about", "A probe file's kernel gives what the file expects.")));
    spec.matrix = file().cases();
    spec.moreBuilds = [this](const Params& params) { return buildsOf(params); };
    spec.risky = true;
    spec.inputs = [this] { return file().inputs(Target::parse(runSettings().target)); };
    spec.run = [this](Case& test) { runUserCase(test, file()); };
    return spec;
  }

 private:
  ProbeFile& file() {
    if (!file_) file_.emplace(named_.path, runSettings().seed);
    return *file_;
  }

  ProbeSpec commonSpec(std::string about) {
    return {.about = std::move(about),
            .source = {Basis::kUser, "docs/probe-files.md"},
            .whyNotOmittable = "The kernel is the user's.",
            .audience = Audience::kProbeFile,
            .validate = [this] { validate(file(), Target::parse(runSettings().target)); }};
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
  std::optional<ProbeFile> file_;
};

void addProbesOfFiles() {
  for (const probe_file::NamedProbeFile& named : probe_file::findProbeFiles(runSettings().probes)) {
    const auto made = std::make_shared<UserProbes>(named);
    const auto add = [&](const char* kind, std::function<ProbeSpec()> describe) {
      probes()
          .emplace_back("user", kind + named.name, std::move(describe), SourceLine::here())
          .isLate = true;
    };
    add("Image", [made] { return made->imageProbe(); });
    add("File", [made] { return made->fileProbe(); });
  }
}

const auto& kAdded = lateProbeMakers().emplace_back(addProbesOfFiles);

}  // namespace
}  // namespace gb10
