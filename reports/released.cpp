#include "reports/released.h"

#include <algorithm>

#include "support/files.h"
#include "support/lists.h"
#include "support/text.h"

namespace gb10 {
namespace {

const JsonReader& releasedFacts() {
  static const JsonReader facts = JsonReader::open(dataFolder() / "golden/released-reports.json");
  return facts;
}

void moveAdvice(std::string& text, std::vector<std::string>& advice) {
  const std::string taken = takeReleasedAdvice(text);
  if (!taken.empty()) addIfNew(advice, taken);
}

Cause causeOf(const CaseResult& result) {
  for (const auto& [opening, cause] :
       {std::pair{"It fails only because the run is strict", Cause::kStrict},
        {"The result comes and goes", Cause::kComesAndGoes},
        {"The run stopped", Cause::kNotReached},
        {"The output is right.", Cause::kSpeed},
        {"The check did not catch", Cause::kBrokenProbe},
        {"The compiler refused it without", Cause::kBrokenProbe},
        {"The probe ended without", Cause::kBrokenProbe}}) {
    if (result.reason.starts_with(opening)) return cause;
  }
  if (result.verdict == Verdict::kKnownIssue)
    return result.erratum.empty() ? Cause::kListed : Cause::kErratum;
  if (result.verdict == Verdict::kFail)
    return result.reason.ends_with("but no longer fails.") ? Cause::kListedButRight
                                                           : Cause::kUnexpected;
  if (result.verdict == Verdict::kObserved)
    return result.agrees == false ? Cause::kUnexpected : Cause::kNotFirm;
  if (result.records.find(kMemoryNeeded) != nullptr) return Cause::kMemory;
  if (result.verdict == Verdict::kNotRun) return Cause::kObstacle;
  return result.reason.ends_with("only with --exploratory.") ? Cause::kNeedsExploratory
                                                             : Cause::kNotOffered;
}

std::string gistOf(const CaseResult& result) {
  const std::string& reason = result.reason;
  if (result.cause == Cause::kMemory) return std::string(kLacksMemory);
  if (result.cause == Cause::kErratum)
    return replaced(reason.substr(0, reason.find(" Seen on: ")), "Erratum " + result.erratum + ": ",
                    "");
  const size_t refusal = reason.find(", and the compiler refuses it for ");
  return refusal == reason.npos ? "" : reason.substr(0, reason.find(": ", refusal)) + '.';
}

}  // namespace

std::string takeReleasedAdvice(std::string& text) {
  if (text.empty()) return {};
  static const std::vector<std::string> openings = releasedFacts().at("advice_openings").texts();
  size_t start = text.size();
  for (const std::string& opening : openings) start = std::min(start, text.find(' ' + opening));
  std::string advice(trimmed(std::string_view(text).substr(start)));
  text.resize(start);
  return advice;
}

void completeReleased(CaseResult& result) {
  result.isUsers |= result.suite == "user";
  for (std::string& note : result.healthNotes) {
    const std::string whole = note;
    moveAdvice(note, result.advice);
    if (note != whole) result.reason = replaced(result.reason, whole, note);
  }
  if (result.verdict == Verdict::kPass || result.reason.empty()) return;
  moveAdvice(result.reason, result.advice);
  for (Attempt& attempt : result.attempts) moveAdvice(attempt.reason, attempt.advice);
  result.cause = causeOf(result);
  result.gist = gistOf(result);
}

void completeReleased(Health& health) {
  for (std::string& note : health.notes) moveAdvice(note, health.advice);
}

void completeReleased(Miscompilation& find, std::optional<Outcome> ofCase) {
  if (find.expected != "an output") return;
  const bool ran = !find.family.starts_with("no code for ");
  const bool hung = ran ? ofCase == Outcome::kTimeout : find.got.starts_with("ptxas hung");
  find.outcome = hung ? Outcome::kTimeout : ran ? Outcome::kFault : Outcome::kRefused;
  find.stage = ran ? Stage::kSync : Stage::kCompile;
}

std::vector<JsonReader> declarationsOfReleased(const std::string& probe) {
  static const auto entries = releasedFacts().at("probes").members();
  std::vector<JsonReader> found;
  for (const auto& [pattern, entry] : entries) {
    if (matchesFilter(pattern, probe)) found.push_back(entry);
  }
  return found;
}

}  // namespace gb10
