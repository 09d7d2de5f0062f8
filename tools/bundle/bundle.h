// A bundle is one case, packed for somebody who has no gb10-cts. The case is run again while
// capture/ records its sources, data and driver calls, and those calls become a standalone program.
#pragma once

#include <string>
#include <vector>

#include "reports/report.h"
#include "support/files.h"

namespace gb10 {

struct BundleRequest {
  std::string caseId;
  uint64_t device = 0;
  /// Whether the case may launch foreign machine code again, if its run did.
  bool exploratory = false;
  /// The user's files, where the run had any. A report alone never says what is run.
  std::vector<std::string> probes;
  std::string ptxas;
  std::string ssmLibrary;
  std::string ssmSymbol;
  /// The archive, which must be none of the files that a probe file uses.
  std::string output;
};

/// What a bundle holds, for its README and for the user.
struct BundleContents {
  /// The report, cut down to the case.
  Report report;
  /// The same case run again, if it was.
  std::optional<Report> rerun;
  /// Empty if there is a standalone program.
  std::string whyNoProgram;
  /// See libraryWordsOf.
  std::string libraryWords;
  /// What the program's --control changes, if it takes that.
  std::string control;
  /// How the program did when it was tried, in whole sentences.
  std::string trial;
  /// The images have an x for each letter of their sources' folders, and so other hashes.
  bool hidesPaths = false;
  /// What else is missing, one sentence each.
  std::vector<std::string> lacks;

  const CaseResult& result() const { return report.cases.front(); }
  bool isOfCapture() const { return report.probeOf(result()).has(Trait::kReplaysCapture); }
  /// Whether the case ended otherwise when it was run again.
  bool endedOtherwise() const;
};

/// Runs the case again and fills `folder` with its bundle. Throws InputError for a case that cannot
/// be bundled, and EnvironmentError if this machine does not make the report's images.
BundleContents makeBundle(const Report& report, const BundleRequest& request, const Path& folder);

/// Adds repro.cpp and its headers to the steps in `folder`, or says why there is no program.
/// `run` has the one case.
std::string writeProgram(const Report& run, const Path& folder);
/// What nvcc needs for that program if it calls one of NVIDIA's libraries, or else nothing.
std::string libraryWordsOf(const Path& folder);

/// Builds the program as its README says, and runs it if the case could run here. Sets the trial,
/// or says why there is no program after all.
void tryProgram(BundleContents& contents, const Path& folder, uint64_t device);

std::string bundleReadme(const BundleContents& contents, const Path& folder);

/// A tar archive of the folder that names no user and no time.
std::string archiveOf(const Path& folder, bool compressed);

}  // namespace gb10
