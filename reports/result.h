// What is known of one case: how far it got, what happened there, what was expected and on whose
// word, and the verdict. Text in it is for people. Code goes by the enumerations, never by the
// text.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reports/unit_survey.h"
#include "reports/value.h"
#include "support/required.h"

namespace gb10 {

class JsonReader;

enum class Stage { kCompile, kPatch, kLoad, kFunction, kConfigure, kLaunch, kSync, kCompare };
enum class Outcome { kOk, kRefused, kWrongOutput, kFault, kTimeout, kCrash };
enum class Verdict { kPass, kFail, kObserved, kKnownIssue, kUnsupported, kNotRun };
constexpr Verdict kVerdicts[] = {Verdict::kPass,       Verdict::kFail,        Verdict::kObserved,
                                 Verdict::kKnownIssue, Verdict::kUnsupported, Verdict::kNotRun};
/// On whose word something is expected. kReference is this project's CPU model of an operation that
/// NVIDIA does not define, and kUser is a probe file. All but the last two are firm. Files spell
/// kPublished "receipt".
enum class Basis { kPublished, kVendorDoc, kReference, kUser, kMeasured, kInferred, kClaim };

/// How the speed of a GPU compares with what is known of its kind, from the best to the worst.
enum class HealthState { kHealthy, kUnknown, kBusy, kDegraded };

/// Why a case is no plain pass.
enum class Cause {
  /// It ended otherwise than was expected.
  kUnexpected,
  /// It ended as was expected, but the expectation is not firm.
  kNotFirm,
  /// Its output is right, but its speed is low or could not be judged.
  kSpeed,
  /// It would be observed, but for --strict.
  kStrict,
  kComesAndGoes,
  kBrokenProbe,
  kErratum,
  /// It fails as the user's known issues say, or is listed there and no longer fails.
  kListed,
  kListedButRight,
  /// The GPU, the toolkit or the kind of run lacks what it needs.
  kNotOffered,
  kMemory,
  kNeedsExploratory,
  /// The harness could not carry it out, which says nothing about the device.
  kObstacle,
  /// The run stopped before it.
  kNotReached
};

/// Whose fault a wrong result is, as a control run has shown. kChipOrModel is for a generated
/// program, where a user's case has kKernel.
enum class Suspect {
  kCompiler,
  kUnit,
  kNotRepeatable,
  kUninitialisedMemory,
  kKernel,
  kChipOrModel
};

/// What the code outside suites/ may know of a probe. A probe has its suite's traits too.
enum class Trait {
  /// It measures a time or races the CPU, so nothing is compiled or run beside it.
  kNeedsQuietHost,
  /// Its cases must find the GPU as the run did, so they come before every suite.
  kRunsFirst,
  /// What it finds on a GPU counts towards the run's health.
  kTimed,
  /// It loads the GPU for as long as --soak says.
  kSoak,
  /// Its cases have the GPU's units vote, and between them cover the chip.
  kChecksUnits,
  /// Its errata are faults of a compiler, and --programs sets its axis `batch`.
  kTestsCompiler,
  /// It runs the assembler of --ptxas.
  kUsesPtxas,
  /// It has a case for each build of its suite.
  kCompilesBuilds,
  /// It records the `value` of the device attribute on its axis `name`.
  kReadsAttributes,
  /// The page has a chart of its cases; see render/charts.cpp.
  kLaunchChart,
  kRetargetChart,
  kInstructionChart,
  /// Its cases are the launches of a program, in their order, with the `kernel` of each on record.
  kReplaysCapture
};
using Traits = std::set<Trait>;

/// The spelling in reports and golden files.
std::string_view nameOf(Stage stage);
std::string_view nameOf(Outcome outcome);
std::string_view nameOf(Verdict verdict);
std::string_view nameOf(Basis basis);
std::string_view nameOf(HealthState state);
std::string_view nameOf(Cause cause);
std::string_view nameOf(Suspect suspect);
std::string_view nameOf(Trait trait);

/// Reads one of the enumerations above. A mistake lists the names that there are.
template <class Enum>
Enum readName(const JsonReader& name);

struct Expectation {
  /// Its name in golden/expectations, such as "launch/illegal_block". Empty if it is not there.
  std::string key;
  Outcome outcome = Outcome::kOk;
  /// Where the case ends. For kOk, anything but kCompare says that no output is to be checked.
  Stage stage = Stage::kCompare;
  std::string cudaError;
  Required<Basis> basis;
  std::string source;
  /// False if the evidence is about another device, driver or toolkit.
  bool inScope = true;
  /// The request is illegal, so being accepted fails even where the exact error is not firm.
  bool illegal = false;

  bool isFirm() const { return inScope && basis != Basis::kInferred && basis != Basis::kClaim; }
  auto operator<=>(const Expectation&) const = default;
};

/// One of several runs of a case.
struct Attempt {
  std::optional<Stage> stage;
  std::optional<Outcome> outcome;
  std::string cudaError;
  Verdict verdict = Verdict::kNotRun;
  std::string reason;
  std::optional<bool> agrees;
  std::optional<Cause> cause;
  std::vector<std::string> advice;
};

/// Generated programs that a compiler got wrong in one way.
struct Miscompilation {
  /// An erratum's id, or else the names of the program's statements.
  std::string family;
  std::string erratum;
  /// "ptxas", "jit" or "nvrtc".
  std::string route;
  Suspect suspect = Suspect::kCompiler;
  uint64_t count = 1;
  /// The shortest, as the compiler took it.
  std::string program;
  /// The same in a few lines, with the inputs of a thread that is wrong.
  std::string listing;
  /// That thread's output, or why there is none.
  std::string expected;
  std::string got;
  /// How they ended. Only kWrongOutput has been through the controls that name a suspect.
  Outcome outcome = Outcome::kWrongOutput;
  Stage stage = Stage::kCompare;
};

/// What the controls made of a user's wrong case.
struct Blame {
  /// Nothing if they could not tell.
  std::optional<Suspect> suspect;
  /// One sentence on what showed it, or on why nothing did.
  std::string evidence;
  /// The id of an erratum whose instructions the kernel has, if the compiler is the suspect.
  std::string resembles;
};

/// Repeated measurements, by the name of their figure, such as "read_gb_s".
using Samples = std::map<std::string, std::vector<double>, std::less<>>;

struct CaseResult {
  std::string id;
  std::string suite;
  std::string probe;
  /// Its row of the capability table, if it has one.
  std::string feature;
  Fields params;
  /// It comes from a probe file.
  bool isUsers = false;

  std::optional<Stage> stage;
  std::optional<Outcome> outcome;
  std::string cudaError;
  int cudaErrorCode = 0;
  Verdict verdict = Verdict::kNotRun;
  std::optional<Cause> cause;
  /// What was seen. The text for a bug has all of it.
  std::string reason;
  /// The reason without this case's particulars, where many cases share the rest.
  std::string gist;
  /// What the owner might do about it, in whole sentences.
  std::vector<std::string> advice;
  double durationMs = 0;

  std::optional<Expectation> expectation;
  /// Whether it ended as an expectation that is not firm says.
  std::optional<bool> agrees;
  /// The id in golden/errata.json, if that is why the verdict is kKnownIssue.
  std::string erratum;
  std::optional<Blame> blame;
  /// Whether it loaded or made an image that had been patched.
  bool patched = false;
  /// The SHA-256 of each image that it used.
  std::vector<std::string> images;
  /// The last launch that it asked for.
  std::string launch;
  /// "cuLaunchKernelEx: CUDA_SUCCESS", for each driver call.
  std::vector<std::string> driverCalls;
  /// Facts that are the same on every run of one machine.
  Fields records;
  /// Facts that vary from run to run.
  Fields measurements;
  std::vector<Miscompilation> miscompilations;
  std::optional<UnitSurvey> units;
  Samples samples;
  /// What the sensors read while it ran. reports/health/telemetry.h names the fields.
  std::vector<Fields> timeline;
  /// For a case whose speed was judged: the state, and what is worth saying, in whole sentences.
  std::optional<HealthState> health;
  std::vector<std::string> healthNotes;
  /// Every run, if there were several.
  std::vector<Attempt> attempts;

  /// "launch/Identity".
  std::string fullProbeName() const { return suite + '/' + probe; }
};

/// The text, and then the advice.
std::string withAdvice(std::string text, const std::vector<std::string>& advice);

/// The record of a case that did not get the memory that it needs.
constexpr std::string_view kMemoryNeeded = "memory_needed_bytes";
/// Its gist.
constexpr std::string_view kLacksMemory = "It needs more GPU memory than it may have.";
/// A case that has this parameter is planned only with --thorough.
constexpr std::string_view kThoroughAxis = "thorough";
/// The measurement of a case that caught a fault, and so did not end in it.
constexpr std::string_view kCaughtFault = "caught_fault";

/// The record of a replayed launch that has its kernel's name as people write it.
constexpr std::string_view kKernelName = "kernel";
/// Its record of whether it was held against its PTX without optimisation too.
constexpr std::string_view kComparedUnoptimised = "compared_unoptimised";

/// "The compiler is the suspect."
std::string_view accusationOf(Suspect suspect);

/// "refused at launch (CUDA_ERROR_INVALID_VALUE)".
std::string describeEnd(Outcome outcome, std::optional<Stage> stage, std::string_view cudaError);

}  // namespace gb10
