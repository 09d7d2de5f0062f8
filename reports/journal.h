// The journal is a run's memory: one JSON object a line, appended as things happen, so that it
// outlives a crash of the worker, the supervisor or the machine.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "reports/report.h"
#include "support/descriptor.h"

namespace gb10 {

constexpr int kJournalVersion = 1;

/// Why a worker could not do its work.
struct Problem {
  enum class Kind { kInput, kNoGpu, kEnvironment };

  Kind kind = Kind::kEnvironment;
  std::string message;
  std::string advice;

  /// "`heading` and the message", with the advice.
  EnvironmentError error(const std::string& heading = {}) const {
    return EnvironmentError(heading + message, advice);
  }
};

/// Appends, with private text redacted. Throws EnvironmentError if it cannot.
class JournalWriter {
 public:
  explicit JournalWriter(std::string path);

  void begin(const RunSettings& settings, std::string_view startedAt);
  void probe(std::string_view name, const ProbeInfo& info);
  void plan(const std::vector<CaseResult>& cases);
  void environment(Environment environment);
  void problem(const Problem& problem);
  /// A sign of life between cases.
  void heartbeat();
  /// One too, while the kernels are compiled ahead.
  void compiled(size_t done, size_t total);
  void watchesXids();
  void xid(uint64_t code);

  void start(std::string_view id);
  /// What is known so far of the case that has started.
  void update(CaseResult result);
  void stage(Stage stage);
  /// Until the next stage, the case works on the host with so much data.
  void hostWork(uint64_t mebibytes);
  /// One more entry of that case's timeline, which update() leaves out.
  void moment(const Fields& moment);
  void image(ImageInfo image);
  /// The case that has started is left for the run's last process.
  void defer();
  void result(CaseResult result);

  /// Waits until all is on the disk.
  void sync();

 private:
  void append(std::string_view lines);

  std::string path_;
  Descriptor file_;
};

/// The state of a run, as far as its journal has been read.
class JournalReader {
 public:
  /// Adds one more result of a case to what is kept of it.
  using AddAttempt = void (*)(CaseResult& kept, CaseResult next);

  JournalReader(std::string path, AddAttempt addAttempt);

  /// Takes in the lines that have been added. A torn or damaged line is passed over, which at worst
  /// runs its case again. Throws InputError for a journal of a newer version.
  void catchUp();
  /// Goes on in a copy of the journal.
  void moveTo(std::string path);

  Report report;
  bool hasBegun = false;
  bool hasPlan = false;
  bool needsGpu = false;
  std::optional<CaseResult> inFlight;
  /// Whether that case is in a stage of the driver's, and not at work on the host.
  bool waitsForDriver = false;
  uint64_t hostMebibytes = 0;
  std::set<std::string> deferred;
  std::optional<Problem> problem;
  /// Grows with each case that starts or ends, and with each heartbeat.
  size_t signsOfLife = 0;
  size_t results = 0;
  /// Of the present worker.
  size_t compilesDone = 0;
  size_t compilesPlanned = 0;
  /// The case that ended last.
  const CaseResult* latest = nullptr;

 private:
  void take(std::string_view line);
  void takeMoment(const Fields& moment);
  void takeXids(const JsonReader& codes);
  void takeResult(CaseResult result);
  CaseResult& planned(const std::string& id);

  AddAttempt addAttempt_;
  std::string path_;
  Descriptor file_;
  std::string unread_;
  std::unordered_map<std::string, size_t> places_;
};

}  // namespace gb10
