#include "tools/bundle/bundle.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fixtures/cubin/contents.h"
#include "fixtures/probe/capture_layout.h"
#include "fixtures/verdict/attempts.h"
#include "reports/render/case_text.h"
#include "reports/render/escape.h"
#include "reports/render/groups.h"
#include "reports/render/render.h"
#include "reports/report_file.h"
#include "support/error.h"
#include "support/redaction.h"
#include "support/text.h"
#include "tools/bundle/user_library.h"
#include "tools/runner/interruption.h"
#include "tools/runner/plan.h"
#include "tools/runner/run.h"
#include "tools/runner/worker.h"

namespace gb10 {
namespace {

namespace fs = std::filesystem;

Report cutDown(const Report& report, const std::string& id) {
  const auto found = std::ranges::find(report.cases, id, &CaseResult::id);
  if (found == report.cases.end()) {
    throw InputError(fmt::format(
        "--case: the report has no case '{}'. Give a whole id, not a pattern", oneLine(id, 200)));
  }
  Report one{.toolVersion = report.toolVersion,
             .startedAt = report.startedAt,
             .durationMs = found->durationMs,
             .settings = report.settings,
             .environment = report.environment,
             .cases = {*found}};
  one.settings.filter = id;
  if (const auto probe = report.probes.find(found->fullProbeName()); probe != report.probes.end()) {
    one.probes.insert(*probe);
  }
  for (const std::string& hash : found->images) {
    if (const auto image = report.images.find(hash); image != report.images.end())
      one.images.insert(*image);
  }
  return one;
}

/// A report is somebody else's input, so it alone names no file to run and allows no foreign code.
RunSettings settingsFor(const Report& report, const BundleRequest& request) {
  const RunSettings& first = report.settings;
  if (first.sabotage)
    throw InputError("a sabotage run tests gb10-cts, not the GPU, so it has no bundles");
  requireLibraryOfRun(report, request);
  const bool isBuiltIn = first.withSuites && !report.cases.front().isUsers;
  if (!first.probes.empty() && !isBuiltIn && request.probes.empty()) {
    throw InputError(
        fmt::format("this case is from {}. Give the same --probe again if the case's kernels may "
                    "go into the bundle",
                    oneLine(join(first.probes, ", "), 200)));
  }
  const ProbeInfo& probe = report.probeOf(report.cases.front());
  if (probe.has(Trait::kSoak)) {
    throw InputError(
        "a bundle runs its case again, and a soak can cut a weak unit's power. Attach the report, "
        "which has all that the soak found. "
        "For a faulty unit, bundle a case that fails in: gb10-cts run --suite units --thorough");
  }
  if (probe.has(Trait::kUsesPtxas) && !first.ptxas.empty() && request.ptxas.empty()) {
    throw InputError(fmt::format("this case tested {}. Give that program with --ptxas",
                                 oneLine(first.ptxas, 200)));
  }
  const std::string target = factOf(report.environment, "toolkit", "target");
  return {.filter = request.caseId,
          .device = request.device,
          .seed = first.seed,
          .timeoutSeconds = std::clamp(first.timeoutSeconds, 0.1, 3600.0),
          .programs = probe.has(Trait::kTestsCompiler) ? first.programs : 0,
          .thorough = first.thorough,
          .offline = true,
          .target = target.empty() ? first.target : target,
          .exploratory = first.exploratory && request.exploratory,
          .ptxas = request.ptxas,
          .ssmLibrary = request.ssmLibrary,
          .ssmSymbol = request.ssmSymbol,
          .probes = isBuiltIn ? std::vector<std::string>() : request.probes};
}

/// Takes the case as far as it goes with no GPU: its sources, and its images for the report's
/// target.
JournalReader captureOffline(const RunSettings& settings, const Path& folder) {
  const TemporaryFolder scratch;
  const Path path = scratch.path() / "journal";
  JournalWriter(path).plan({{.id = settings.filter}});
  JournalReader journal(path, addAttempt);
  const WorkerEnd end = Worker().serve(
      {.settings = settings, .journal = path, .cases = {settings.filter}, .captureFolder = folder},
      journal);
  if (journal.problem && journal.problem->kind == Problem::Kind::kInput) {
    throw InputError(fmt::format("gb10-cts {} cannot run the case again: {}", toolVersion(),
                                 oneLine(journal.problem->message, 400)));
  }
  // The case may be one that crashes or hangs the compiler.
  if (journal.problem || (!end.isClean() && !journal.inFlight)) {
    throw journal.problem.value_or(Problem{.message = end.describe()})
        .error("cannot run the case again: ");
  }
  return journal;
}

/// Replaces the folder's contents by a run on the GPU, or says why not.
std::string captureOnGpu(BundleContents& contents, RunSettings settings, const Path& folder) {
  const TemporaryFolder scratch;
  const Path captured = scratch.path() / "case";
  settings.offline = false;
  Report rerun = runAndReport(settings, scratch.path() / "report.json", RunMode::kFresh, captured);
  if (!rerun.environment.contains("device")) {
    const std::optional<Problem> problem = checkGpu(settings).problem;
    if (problem && problem->kind == Problem::Kind::kNoGpu) return "this machine has no GPU.";
  }
  if (rerun.cases.size() != 1 || !rerun.cases.front().outcome) {
    const CaseResult& unrun = rerun.cases.front();
    return "the case could not run here. " +
           (rerun.stopReason.empty() ? withAdvice(unrun.reason, unrun.advice) : rerun.stopText());
  }
  const auto capability = [](const Report& report) {
    return factOf(report.environment, "device", "compute_capability");
  };
  if (capability(rerun) != capability(contents.report)) {
    return fmt::format("the report is from {}, and this is {}.", describeDevice(contents.report),
                       describeDevice(rerun));
  }
  fs::remove_all(folder);
  fs::copy(captured, folder, fs::copy_options::recursive);
  contents.rerun = std::move(rerun);
  return writeProgram(*contents.rerun, folder);
}

std::set<std::string> hashesOfImages(const Path& folder) {
  std::set<std::string> hashes;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder / capture::kImages, absent)) {
    hashes.insert(sha256(MappedFile(entry.path()).bytes()));
  }
  return hashes;
}

/// A bundle with other machine code than the report's would be evidence about something else.
void checkImages(BundleContents& contents, const Report& remade, const Path& folder) {
  const Report& report = contents.report;
  const std::set<std::string> here = hashesOfImages(folder);
  for (const std::string& hash : contents.result().images) {
    if (here.contains(hash)) continue;
    const auto found = report.images.find(hash);
    const ImageInfo wanted = found != report.images.end() ? found->second : ImageInfo();
    const auto isItsStandIn = [&](const auto& entry) {
      const ImageInfo& made = entry.second;
      return !report.images.contains(made.sha256) && made.source == wanted.source &&
             made.patchedFrom.empty() == wanted.patchedFrom.empty();
    };
    const auto other = std::ranges::find_if(remade.images, isItsStandIn);
    if (other == remade.images.end()) {
      contents.lacks.push_back(
          fmt::format("The image {}, which the case did not make again.", oneLine(hash, 64)));
      continue;
    }
    throw EnvironmentError(oneLine(
        fmt::format("{} now gives an image with the SHA-256 {}, and the report's has {}: {}. The "
                    "report is from gb10-cts {} "
                    "with NVRTC {}; this is {} with {}. Use those, or run the case again and "
                    "bundle the new report",
                    wanted.source, other->first, hash,
                    other->second.sourceSha256 == wanted.sourceSha256 ? "the source is the same"
                                                                      : "the source has changed",
                    report.toolVersion, factOf(report.environment, "toolkit", "nvrtc"),
                    toolVersion(), factOf(remade.environment, "toolkit", "nvrtc")),
        1000));
  }
}

/// Triton always writes line information, which names the Python files.
void keepPrivateTextOutOfImages(BundleContents& contents, const Path& folder) {
  std::error_code absent;
  const std::vector<fs::directory_entry> entries(
      fs::directory_iterator(folder / capture::kImages, absent), fs::directory_iterator());
  for (const auto& entry : entries) {
    const std::string image = readFile(entry.path());
    if (!holdsPrivateText(image)) continue;
    if (looksLikeCubin(asBytes(image))) {
      const Bytes hidden = withoutSourcePaths(asBytes(image));
      writeFileAtomically(entry.path(), asText(hidden), Durability::kUnsynced);
      contents.hidesPaths = true;
      if (!holdsPrivateText(asText(hidden))) continue;
    }
    throw InputError(
        "the case's code holds your home folder or a secret, as a string can, and a bundle is "
        "public. Build it without, and run the case again");
  }
}

void removeWorkingFiles(const Path& folder, bool hasProgram) {
  for (const char* const name :
       {capture::kSteps, capture::kObstacle, capture::kFailedCall, capture::kMismatch,
        capture::kOwnCheck, capture::kDescribed, capture::kControl}) {
    fs::remove(folder / name);
  }
  if (hasProgram) return;
  // Without the steps, nothing says what these files are.
  fs::remove_all(folder / capture::kData);
  for (const Path& file :
       std::vector<Path>(fs::directory_iterator(folder), fs::directory_iterator())) {
    if (matchesFilter("repro.cpp:replay*.h", file.filename().string())) fs::remove(file);
  }
}

}  // namespace

bool BundleContents::endedOtherwise() const {
  return rerun && endingOf(rerun->cases.front()) != endingOf(result());
}

BundleContents makeBundle(const Report& report, const BundleRequest& request, const Path& folder) {
  BundleContents contents{.report = cutDown(report, request.caseId)};
  const RunSettings settings = settingsFor(contents.report, request);
  catchInterruptions();
  // Only a plan knows all the files that the probe files use.
  if (!request.probes.empty() && !contents.isOfCapture())
    makePlan({.offline = true, .target = settings.target, .probes = request.probes},
             request.output);
  fs::create_directories(folder);
  const JournalReader offline = captureOffline(settings, folder);

  if (!report.environment.contains("device") || !report.probeOf(contents.result()).needsGpu) {
    contents.whyNoProgram = "the case did not use a GPU.";
  } else if (report.settings.exploratory && contents.result().patched && !request.exploratory) {
    contents.whyNoProgram =
        "the case may launch foreign machine code, which can hang the machine. Give --exploratory "
        "to run it again.";
  } else {
    contents.whyNoProgram = captureOnGpu(contents, settings, folder);
    // Some cases say what they do without being run.
    if (!contents.rerun && fs::exists(folder / capture::kDescribed) &&
        contents.result().expectation)
      contents.whyNoProgram = writeProgram(contents.report, folder);
    const bool hasNoData =
        contents.rerun && readFile(folder / capture::kSteps).empty() && !contents.result().isUsers;
    if (!contents.whyNoProgram.empty() && !hasNoData) {
      contents.lacks.emplace_back("The case's inputs and expected output.");
    }
  }
  if (wasInterrupted()) throw EnvironmentError("it was interrupted, and no bundle was written");
  checkImages(contents, contents.rerun ? *contents.rerun : offline.report, folder);
  keepPrivateTextOutOfImages(contents, folder);
  contents.libraryWords = libraryWordsOf(folder);
  contents.control = readFileIfAny(folder / capture::kControl);
  addLibrary(request, folder);
  if (contents.whyNoProgram.empty()) tryProgram(contents, folder, request.device);
  if (contents.whyNoProgram.empty() && !fs::exists(folder / capture::kDescribed)) {
    const Outcome outcome = *contents.rerun->cases.front().outcome;
    const bool refusalExpected = contents.result().expectation &&
                                 contents.result().expectation->outcome == Outcome::kRefused;
    if (outcome != Outcome::kOk && outcome != Outcome::kWrongOutput && !refusalExpected) {
      contents.lacks.emplace_back("The expected output: the case ended before it was worked out.");
    } else if (fs::exists(folder / capture::kOwnCheck)) {
      contents.lacks.emplace_back(
          "Expected bytes for output that the suite judges by its own code, such as an error "
          "bound. The program compares that with the captured output.");
    }
  }
  removeWorkingFiles(folder, contents.whyNoProgram.empty());

  writeReport(folder / "report.json", contents.report);
  writeFileAtomically(folder / "report.md", renderMarkdown(contents.report), Durability::kUnsynced);
  if (contents.rerun) writeReport(folder / "rerun.json", *contents.rerun);
  writeFileAtomically(folder / "README.md", bundleReadme(contents, folder), Durability::kUnsynced);
  return contents;
}

}  // namespace gb10
