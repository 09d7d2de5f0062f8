#include "suites/user/blame/optimisation.h"

#include <algorithm>

#include <fmt/core.h>

#include "suites/common/chosen_ptxas.h"
#include "suites/user/blame/resemblance.h"
#include "support/text.h"

namespace gb10::blame {
namespace {

using Result = Comparison::Result;

/// Unoptimised code may take a hundred times as long, and must end well before the deadline.
constexpr Seconds kLongestKernel{0.1};

std::string optionsFor(int level, const std::string& kernel, Dim3 block, bool fuses = false) {
  // With more registers than this, the block could not be launched.
  const uint64_t warpsInQuarter = (block.count() + 127) / 128;
  const uint64_t registers = std::clamp<uint64_t>(512 / warpsInQuarter / 8 * 8, 24, 255);
  return fmt::format("-O{} --fmad={} --maxrregcount={} --entry={}", level, fuses, registers,
                     kernel);
}

/// A variant that has been run.
struct Tried {
  Conditions conditions;
  Answer answer;
};

class Comparer {
 public:
  Comparer(Experiment& experiment, const Answer& first, const Origin& origin, bool isRecording)
      : experiment_(experiment),
        first_(first),
        origin_(origin),
        isRecording_(isRecording),
        source_(origin.ptx, experiment.kernel.name),
        exact_(source_.withExactRounding()) {}

  Comparison run() {
    if (const std::string why = whyItCannotBeTried(); !why.empty()) return {.whyNotTried = why};
    const std::optional<Tried> plain = tryLevel(0, exact_.text());
    if (!plain) return {.whyNotTried = obstacle_};
    if (isAlike(plain->answer, first_)) return afterAgreement(*plain);
    Conditions wrong;
    if (source_.usesFloats()) {
      // The kernel's own code may fuse and approximate, so it is no fair match.
      const std::optional<Tried> optimised = tryLevel(3, exact_.text());
      if (!optimised) return {.whyNotTried = obstacle_};
      if (isAlike(optimised->answer, plain->answer))
        return isRecording_ && isAsThisPtxasFusesIt() ? Comparison{Result::kRounding}
                                                      : unexplained();
      wrong = optimised->conditions;
    }
    return {.result = Result::kDiffers, .finding = explainDifference(wrong, *plain)};
  }

 private:
  std::string whyItCannotBeTried() const {
    if (!source_) return "there is no PTX of it";
    if (experiment_.duration() > kLongestKernel) return "it would take too long";
    // Its warps would wait for registers that the others never give up.
    if (contains(source_.text(), "setmaxnreg")) return "it counts on how many registers it has";
    return {};
  }

  bool isAlike(const Answer& one, const Answer& other) const {
    return experiment_.agree(one, other) ||
           (source_.usesFloats() && experiment_.workload.differByRounding(one, other));
  }

  std::optional<Tried> tryImage(const std::string& cubin, const std::string& ptx = {},
                                const std::string& options = {}) {
    std::shared_ptr<Variant> code;
    try {
      code = std::make_shared<Variant>(asBytes(cubin), experiment_.kernel.name);
    } catch (const DriverError& error) {
      if (isFault(error.code())) throw;
      obstacle_ = "the driver did not load the code";
      return std::nullopt;
    }
    code->ptx = ptx;
    code->options = options;
    std::optional<Answer> answer = experiment_.run({code});
    if (answer) return Tried{{code}, std::move(*answer)};
    obstacle_ = "the code could not be launched as the kernel is";
    return std::nullopt;
  }

  std::optional<Tried> tryLevel(int level, const std::string& ptx, bool fuses = false) {
    Case& test = experiment_.test;
    const std::string options =
        optionsFor(level, experiment_.kernel.name, experiment_.shape.block, fuses);
    Compilation made;
    try {
      made = chosenPtxas(test.settings()).buildOnce(ptx, test.target(), options);
    } catch (const EnvironmentError& error) {
      made.log = error.reason;
    }
    test.showProgress();
    if (made.succeeded) return tryImage(made.image, ptx, options);
    obstacle_ = shortened(made.log, 200);
    return std::nullopt;
  }

  /// ptxas is cleared, which leaves the compiler that made the PTX.
  Comparison afterAgreement(const Tried& plain) {
    const bool isSame = experiment_.agree(plain.answer, first_);
    Comparison alike{isSame ? Result::kSame : Result::kRounding, {}, plain.answer.isRight};
    if (!origin_.debugBuild || plain.answer.isRight) return alike;
    const std::string cubin = origin_.debugBuild();
    const std::optional<Tried> debug = cubin.empty() ? std::nullopt : tryImage(cubin);
    if (!debug || !debug->answer.isRight) return alike;
    if (isAlike(debug->answer, first_)) return {Result::kRounding, {}, true};
    return {
        .result = Result::kUnexplained,
        .finding = {
            {.evidence = "It is right when its C++ is compiled with -G, and wrong with ptxas -O0. "
                         "Undefined behaviour in the source would explain that as well as a fault "
                         "of the C++ compiler."},
            "Look for signed overflow, a shift that is too long, or a variable that is never set.",
            {},
            debug->conditions}};
  }

  /// Then all that parts the kernel's own code from the control is rounding, which it magnifies.
  bool isAsThisPtxasFusesIt() {
    const std::optional<Tried> usual = tryLevel(3, source_.text(), /*fuses=*/true);
    return usual && experiment_.agree(usual->answer, first_);
  }

  Comparison unexplained() const {
    const std::string evidence = fmt::format(
        "With nothing fused or approximated, ptxas {} gives one answer with and without "
        "optimisation, but the kernel's own machine code gives another.",
        chosenPtxas(experiment_.test.settings()).release());
    return {.result = Result::kUnexplained,
            .finding = {{.evidence = evidence},
                        "The kernel may magnify rounding. If another ptxas made it, give that one "
                        "with --ptxas."}};
  }

  /// A race, or a value that was never set, changes with the code too, and is not the compiler's.
  Finding explainDifference(const Conditions& wrong, const Tried& plain) {
    if (!isRecording_ && !plain.answer.isRight)
      return {{.evidence = "Without optimisation it is wrong in another way."}};
    struct Doubt {
      std::string ptx;
      Suspect suspect;
      const char* change;
      const char* advice;
    };
    const char* const onRaces =
        "Look for a missing barrier with compute-sanitizer --tool racecheck.";
    for (const Doubt& doubt : {Doubt{exact_.withPoisonedLocals(), Suspect::kUninitialisedMemory,
                                     "its registers and local arrays start poisoned",
                                     "Look for a variable that is read before it is set."},
                               Doubt{exact_.withDelayedWarps(false), Suspect::kNotRepeatable,
                                     "its later warps are held back", onRaces},
                               Doubt{exact_.withDelayedWarps(true), Suspect::kNotRepeatable,
                                     "its earlier warps are held back", onRaces}}) {
      const std::optional<Tried> tried = tryLevel(0, doubt.ptx);
      if (!tried) {
        return {{.evidence = "It gives another answer without optimisation, but a race or an "
                             "unset variable could not be ruled out: " +
                             obstacle_ + '.'}};
      }
      if (isAlike(tried->answer, plain.answer)) continue;
      return {{doubt.suspect, fmt::format("It gives another answer when {}.", doubt.change)},
              doubt.advice,
              tried->conditions,
              plain.conditions};
    }
    return {
        {Suspect::kCompiler,
         fmt::format("Its PTX {} when ptxas does not optimise it, however its warps are delayed.",
                     isRecording_ ? "gives another answer" : "is right"),
         resembledErratum(source_)},
        wayRound(plain),
        wrong,
        plain.conditions};
  }

  std::string wayRound(const Tried& plain) {
    int level = 3;
    for (; level > 0; --level) {
      const std::optional<Tried> tried = tryLevel(level, exact_.text());
      if (tried && isAlike(tried->answer, plain.answer)) break;
    }
    if (level == 3) {
      return fmt::format("The way round is to build it with ptxas {}, which got it right here.",
                         chosenPtxas(experiment_.test.settings()).release());
    }
    return fmt::format(
        "The way round is ptxas -O{0}, which got it right here: give nvcc or NVRTC "
        "--ptxas-options=-O{0}, or set PTXAS_OPTIONS=-O{0} for Triton and empty its caches.",
        level);
  }

  Experiment& experiment_;
  const Answer& first_;
  const Origin& origin_;
  bool isRecording_;
  PtxSource source_;
  PtxSource exact_;
  /// Why the last variant was not run.
  std::string obstacle_;
};

}  // namespace

Comparison compareWithoutOptimisation(Experiment& experiment, const Answer& first,
                                      const Origin& origin, bool isRecording) {
  return Comparer(experiment, first, origin, isRecording).run();
}

void assembleAhead(const std::string& ptx, const std::string& kernel, Dim3 block, Target target,
                   const RunSettings& settings) {
  if (const PtxSource source(ptx, kernel); source) {
    chosenPtxas(settings).buildOnce(source.withExactRounding().text(), target,
                                    optionsFor(0, kernel, block));
  }
}

}  // namespace gb10::blame
