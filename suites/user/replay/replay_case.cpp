// A recording says what a kernel did, and not what it should do. So a difference fails only where
// nothing that may rightly differ explains it, and nothing that the recording may have missed.

#include "suites/user/replay/replay_case.h"

#include <algorithm>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fixtures/cubin/kernel_names.h"
#include "fixtures/probe/capture.h"
#include "suites/common/chosen_ptxas.h"
#include "suites/user/blame/helper_kernels.h"
#include "suites/user/blame/optimisation.h"
#include "suites/user/replay/bundled_replay.h"
#include "suites/user/replay/replay_memory.h"
#include "support/redaction.h"
#include "support/text.h"

namespace gb10::replay {
namespace {

using blame::Answer;
using blame::Finding;

constexpr const char* kFindOverruns = "If it should not, find the access with compute-sanitizer.";

/// On a GPU that does not take the cubin, its PTX may still be assembled.
ImageRef imageOf(Case& test, const recording::Folder& folder, const recording::Launch& launch,
                 std::string& ptx) {
  test.enter(Stage::kCompile);
  const Bytes cubin = folder.get(launch.cubin);
  const std::optional<std::string> why =
      whyCubinIsRefused(readCubin(cubin).target, test.target().sm);
  if (!why) return test.adopt(cubin, "capture");
  const blame::PtxSource source(ptx, launch.kernel);
  if (!source) test.unsupported(fmt::format("It was captured without PTX, and {}.", *why));
  const Ptxas& assembler = chosenPtxas(test.settings());
  ptx = source.retargeted(test.target(), assembler.newestVersion().name()).text();
  const Compilation made = assembler.buildOnce(ptx, test.target(), "--entry=" + launch.kernel);
  if (!made.succeeded)
    test.unsupported(
        fmt::format("Its PTX does not assemble for {}: {}.", test.target().name(), made.log));
  return test.adopt(asBytes(made.image), "capture, assembled again");
}

/// What the kernel may use that was not recorded, without a fault to show it. Or nothing.
std::string doubtOf(const recording::Launch& launch) {
  const auto isMappedHereToo = [](uint64_t address) {
    return msync(reinterpret_cast<void*>(address - address % getpagesize()), 1, MS_ASYNC) == 0;
  };
  return std::ranges::any_of(launch.hostAddresses, isMappedHereToo)
             ? "it may use the host's pageable memory, which was not recorded"
             : launch.doubt;
}

class Replay {
 public:
  Replay(Case& test, const recording::Folder& folder, const recording::Launch& launch,
         Kernel kernel, std::string ptx)
      : test_(test),
        folder_(folder),
        launch_(launch),
        origin_{std::move(ptx)},
        memory_(test, folder, launch),
        experiment_(test, std::move(kernel), launch.shape, memory_),
        isOtherGpu_(launch.sm != test.device().sm()) {
    const blame::PtxSource source(origin_.ptx, launch.kernel);
    mayUseFloats_ = !source || source.usesFloats();
  }

  void run() {
    if (experiment_.mayStall(*experiment_.kernel.function, test_.device().multiprocessors(),
                             launch_.multiprocessors))
      test_.unsupported(
          "Its blocks may wait for one another, and this GPU has room for fewer of them.");
    Answer answer = runFirst();
    if (!launch_.fault.empty())
      return test_.mismatch(
          fmt::format("it gave {} when it was recorded, and no fault here", launch_.fault));
    if (test_.settings().sabotage)
      return answer.isRight ? test_.compared() : test_.mismatch(memory_.describe(answer));
    if (memory_.isSlackDamaged())
      test_.unsupported("It writes beside the memory that was recorded.", kFindOverruns);
    if (!isAsRecorded(answer)) return judgeDifference(answer);
    answer = experiment_.run().value();
    if (!isAsRecorded(answer)) return judgeDifference(answer);
    if (const std::optional<Answer> moved = runOnHalfOfChip(); moved && !isAsRecorded(*moved))
      return judgeDifference(*moved);
    test_.record("against_recording", allowsRounding() ? "equal, or but for rounding" : "equal");
    judgeOptimisation(answer);
  }

 private:
  Answer runFirst() {
    const std::vector<Argument> arguments = memory_.prepare(*experiment_.kernel.function);
    blame::fillSharedMemory(test_, kPoison);
    try {
      test_.launch(experiment_.kernel, launch_.shape, arguments);
    } catch (const DriverError& error) {
      const bool isStray =
          error.code() == CUDA_ERROR_ILLEGAL_ADDRESS || error.code() == CUDA_ERROR_INVALID_PC;
      if (!isFault(error.code()) || !launch_.fault.empty() || !(isStray || !doubt_.empty())) throw;
      test_.unsupportedAfterFault(
          fmt::format("It reached for something that was not recorded, and gave {}.",
                      errorName(error.code())),
          kFindOverruns);
    }
    return memory_.collect();
  }

  /// On the whole chip each block may meet the SM that it met in the recording, faulty or not.
  std::optional<Answer> runOnHalfOfChip() {
    const Device& device = test_.device();
    const std::vector<SmGroup> halves = splitIntoGroups(device, device.multiprocessors() / 16 * 8);
    return halves.empty() ? std::nullopt : experiment_.run({.sms = halves.front()});
  }

  bool allowsRounding() const {
    return mayUseFloats_ && (isOtherGpu_ || experiment_.dependences.onOrder);
  }

  bool isAsRecorded(const Answer& answer) const {
    return answer.isRight || (allowsRounding() && memory_.differByRounding(answer, {}));
  }

  /// Whether the answer changes with where its memory lies, or with what lies beside that.
  bool dependsOnSurroundings(const Answer& answer) const {
    ReplayMemory elsewhere(test_, folder_, launch_, 0);
    const std::optional<Answer> other =
        blame::Experiment(test_, experiment_.kernel, launch_.shape, elsewhere).run();
    return !other || !experiment_.agree(*other, answer);
  }

  [[noreturn]] void leaveUnchecked(const std::string& difference, const Finding& finding,
                                   const std::string& excuse, std::string_view advice = {}) const {
    const std::string reason =
        fmt::format("It could not be checked: {}, but {}.", difference, excuse);
    if (finding.hasFaulted) test_.unsupportedAfterFault(reason, advice);
    test_.unsupported(reason, advice);
  }

  /// What may rightly make two runs of the kernel differ, or nothing.
  std::string whyItMayVary() const {
    if (experiment_.dependences.onOrder)
      return "it has atomics or volatile loads, whose order may explain that";
    return experiment_.dependences.onTimeOrPlace ? "it reads a clock or the number of its SM" : "";
  }

  void judgeDifference(const Answer& answer) {
    const Finding finding = blame::findSuspect(experiment_, answer, origin_, /*isRecording=*/true);
    const std::string difference = memory_.describe(answer);
    const std::optional<Suspect> suspect = finding.blame.suspect;
    if (suspect == Suspect::kUnit || suspect == Suspect::kUninitialisedMemory)
      return fail(difference, finding);
    for (const std::string& excuse : {whyItMayVary(), suspect == Suspect::kCompiler ? "" : doubt_,
                                      std::string(finding.hasFaulted ? "a control faulted" : "")}) {
      if (!excuse.empty()) leaveUnchecked(difference, finding, excuse);
    }
    if (!suspect && dependsOnSurroundings(answer))
      leaveUnchecked(difference, finding,
                     "its answer depends on its addresses, or on memory that was not recorded",
                     kFindOverruns);
    if (!suspect && isOtherGpu_ && mayUseFloats_)
      leaveUnchecked(difference, finding,
                     "another kind of GPU made that, and the kernel may magnify its rounding");
    fail(difference, finding);
  }

  void judgeOptimisation(const Answer& answer) {
    using Result = blame::Comparison::Result;
    blame::Comparison plain;
    const Finding ending = blame::withFaultAsFinding([&] {
      plain = blame::compareWithoutOptimisation(experiment_, answer, origin_, /*isRecording=*/true);
      return Finding();
    });
    const Finding& finding = plain.finding;
    if (ending.hasFaulted)
      leaveUnchecked("it is as it was recorded", ending, "it faulted without optimisation");
    if (plain.result == Result::kUnexplained)
      test_.unsupported("It could not be checked. " + finding.blame.evidence, finding.advice);
    if (plain.result == Result::kDiffers) {
      const std::string difference =
          "it is as it was recorded, and its PTX gives another answer without optimisation";
      const std::string excuse = whyItMayVary();
      if (excuse.empty() || finding.blame.suspect == Suspect::kUninitialisedMemory)
        return fail(difference, finding);
      // Delays that change its answer have shown that this is the order's doing.
      if (finding.blame.suspect != Suspect::kNotRepeatable)
        leaveUnchecked(difference, finding, excuse, finding.advice);
      plain.whyNotTried = "its answer depends on the order of its warps";
    }
    test_.record(kComparedUnoptimised, plain.whyNotTried.empty());
    if (!plain.whyNotTried.empty()) test_.record("why_not_unoptimised", plain.whyNotTried);
    test_.compared();
  }

  void fail(const std::string& difference, const Finding& finding) {
    test_.mismatch(difference);
    if (Capture(test_).isOn() && finding.blame.suspect) {
      const std::optional<Answer> right =
          finding.control ? experiment_.run(*finding.control) : Answer();
      describeProgram(test_, folder_, launch_, *experiment_.kernel.image, finding,
                      right.value_or(Answer()));
    }
    blame::record(test_, finding);
  }

  Case& test_;
  const recording::Folder& folder_;
  const recording::Launch& launch_;
  blame::Origin origin_;
  ReplayMemory memory_;
  blame::Experiment experiment_;
  bool isOtherGpu_;
  bool mayUseFloats_;
  std::string doubt_ = doubtOf(launch_);
};

}  // namespace

void replayLaunch(Case& test, const recording::Folder& folder, const recording::Launch& launch) {
  test.record(kKernelName, shortened(redacted(baseNameOf(launch.kernel)), 300));
  if (!launch.whyNotReplayed.empty())
    test.unsupported(fmt::format("It was not replayed: {}.", redacted(launch.whyNotReplayed)));
  std::string ptx(launch.ptx ? asText(folder.get(*launch.ptx)) : "");
  const ImageRef image = imageOf(test, folder, launch, ptx);
  if (Capture(test).isOn()) {
    attachSource(test, launch, *image, ptx);
    describeProgram(test, folder, launch, *image);
  }
  try {
    Replay(test, folder, launch, test.kernel(image, launch.kernel), ptx).run();
  } catch (const DriverError& error) {
    if (isFault(error.code()) || error.code() == CUDA_ERROR_OUT_OF_MEMORY) throw;
    // The program's own launch was taken, so what differs is this GPU or driver.
    test.unsupported(fmt::format("It could not be replayed here: {}.", error.what()));
  }
}

}  // namespace gb10::replay
