#include "tools/targets/form_trial.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/error.h"
#include "support/text.h"
#include "tools/targets/build_log.h"
#include "tools/targets/ptx_snippet.h"
#include "tools/targets/spelling.h"

namespace gb10 {
namespace {

using Status = Assembly::Status;

/// Between them they have every feature of the table's columns.
constexpr int kWidestSms[] = {121, 100, 90, 103, 110, 120};

bool blamesOperands(const Assembly& assembly) {
  return assembly.status == Status::kBroken && contains(assembly.message, "Arguments mismatch");
}

}  // namespace

FormTrial::FormTrial(const std::string& name, const std::vector<std::string>& candidates,
                     const Ptxas& ptxas)
    : ptxas_(ptxas),
      first_{.name = name, .statements = candidates.at(0), .version = ptxas.newestVersion()} {
  Form form = first_;
  for (const std::string& candidate : candidates) {
    form.statements = candidate;
    for (const int sm : kWidestSms) {
      const Assembly assembly = form.assemble(ptxas, Target::nativeTo(sm));
      if (assembly.status == Status::kAccepted) {
        accepted_ = form;
        return;
      }
      if (assembly.brokeDown) {
        throw EnvironmentError(fmt::format("ptxas {} failed on '{}': {}", ptxas.release(),
                                           shortened(candidate, 120), assembly.message));
      }
      failures_.push_back(assembly);
      if (blamesOperands(assembly)) break;
    }
    if (!unknownWords().empty()) return;
  }
}

std::vector<std::string> FormTrial::unknownWords() const {
  std::optional<std::vector<std::string>> shared;
  for (const Assembly& failure : failures_) {
    if (failure.status == Status::kUnknown) continue;
    std::vector<std::string> words;
    for (const LogEntry& entry : readBuildLog(replaced(failure.message, "; ", "\n"))) {
      const Complaint& complaint = entry.complaints.front();
      if (complaint.kind != Complaint::Kind::kUnknownWord) continue;
      if (!shared || std::ranges::count(*shared, complaint.subject) > 0) {
        words.push_back(complaint.subject);
      }
    }
    shared = words;
  }
  return shared.value_or(std::vector<std::string>());
}

std::optional<std::string> FormTrial::tooOld() const {
  const Form* newer = nullptr;
  for (const std::string& word : unknownWords()) {
    const Form* form = oldestFormWith(word);
    if (form != nullptr && form->version > first_.version) newer = form;
  }
  for (const PtxOpcode& opcode : opcodesIn(first_.statements)) {
    if (newer == nullptr) newer = formNewerThan(first_.version, opcode);
  }
  if (newer == nullptr) return std::nullopt;
  return fmt::format(
      "ptxas {} is too old for this: it knows PTX up to {}, and the like form {} came with {}. "
      "Name a newer assembler with --ptxas",
      ptxas_.release(), first_.version.name(), newer->name, newer->version.name());
}

std::string FormTrial::whyRefused(bool operandsAreGuessed) const {
  const std::string assembler = "ptxas " + ptxas_.release();
  for (const std::string& word : unknownWords()) {
    if (oldestFormWith(word) != nullptr) continue;
    return fmt::format("check the spelling: neither {} (PTX {}) nor any listed form has '{}'.{}",
                       assembler, first_.version.name(), word, spellingHint(word));
  }
  if (const auto sentence = tooOld()) return *sentence;

  // A guess that got past the count and types of its operands has the most to tell.
  auto broken = std::ranges::find_if(failures_, [](const Assembly& failure) {
    return failure.status == Status::kBroken && !blamesOperands(failure);
  });
  if (broken == failures_.end()) broken = std::ranges::find_if(failures_, blamesOperands);
  if (broken != failures_.end() && operandsAreGuessed) {
    return fmt::format(
        "{} took this with none of the operands that were tried, so its targets are not known: {}. "
        "Check the spelling, or give a whole statement with typed operands",
        assembler, broken->message);
  }
  if (broken != failures_.end()) {
    return fmt::format("{} (PTX {}) finds fault with how this is written, not with a target: {}",
                       assembler, first_.version.name(), broken->message);
  }
  const auto refused = std::ranges::find(failures_, Status::kRefused, &Assembly::status);
  const auto unknown = std::ranges::find(failures_, Status::kUnknown, &Assembly::status);
  if (unknown != failures_.end()) {
    return fmt::format("{} is too old to try every target, and those that it knows refuse this: {}",
                       assembler, (refused != failures_.end() ? refused : unknown)->message);
  }
  return "no target takes this statement, from sm_90 to sm_121a: " + refused->message;
}

}  // namespace gb10
