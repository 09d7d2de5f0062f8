#include <algorithm>
#include <cstdio>
#include <optional>

#include <fmt/core.h>

#include "fixtures/verdict/errata.h"
#include "support/error.h"
#include "support/pasted_text.h"
#include "support/terminal.h"
#include "support/text.h"
#include "support/text_file.h"
#include "tools/cli/command.h"
#include "tools/targets/form_query.h"
#include "tools/targets/form_table.h"
#include "tools/targets/log_diagnosis.h"
#include "tools/targets/paste.h"

namespace gb10 {
namespace {

class TargetsCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("instruction", words_, "WORD",
                    "An opcode, words of one (cvt e2m1), a PTX or asm statement, or a ptxas error "
                    "or build log; or a file with one of those, or - for standard input. With "
                    "none, the ISA's notes on every form are listed");
    arguments.text("--for", device_, "TARGET",
                   "The device to build for (default sm_121); exit 1 if no form builds for it");
    arguments.text("--ptxas", ptxas_, "FILE", "Ask this assembler instead of the toolkit's");
    arguments.flag("--json", json_, "Print JSON");
    arguments.footer(
        "In a statement, a register's name gives its type, and %r0..3 stands for four registers:\n"
        "  %p .pred, %b .b8, %h and %rs .b16, %r .b32, %u .u32, %d and %rd .b64, %q .b128,\n"
        "  %f .f32, %fd .f64. %global is a 64-bit address, and %shared and %barrier are 32-bit\n"
        "  addresses in shared memory.\n"
        "Statements may have 16 KiB, and a log 64 MiB and 200 different errors.\n"
        "Exit status: 1 if nothing shown builds for the device of --for; 2 for bad usage or "
        "input;\n"
        "3 if that cannot be told, or the assembler failed on a listed instruction.");
  }

  Exit run() override {
    const int deviceSm = chooseDevice();
    if (words_.empty()) {
      // The whole table takes thousands of runs, which are the toolchain suite's job.
      if (!ptxas_.empty()) chooseAssembler(true);
      return show({forms()}, deviceSm);
    }
    const Paste paste = readInput();
    chooseAssembler(paste.kind == Paste::Kind::kCode);
    switch (paste.kind) {
      case Paste::Kind::kWords: return show(formsForWords(paste.text, assembler()), deviceSm);
      case Paste::Kind::kOpcode: return show(formsForOpcode(paste.text, assembler()), deviceSm);
      case Paste::Kind::kCode: return show(formsForCode(paste.text, *assembler_), deviceSm);
      default: return show(LogDiagnosis(paste.log, paste.command, deviceSm, assembler()));
    }
  }

 private:
  /// An error that is an erratum is an answer too, and leaves nothing untold.
  static bool isBroken(const FormTable::Cell& cell) {
    if (cell.assembly.status != Assembly::Status::kBroken) return false;
    for (const Erratum& erratum : Errata::shipped().all()) {
      for (const Erratum::Symptom& symptom : erratum.symptoms) {
        if (symptom.exactly.is("ptxas_error", cell.assembly.message)) return false;
      }
    }
    return true;
  }

  /// A form's name wins over a file that happens to have it.
  static bool namesFile(const std::string& word) {
    if (looksLikeNameOfLog(word)) return true;
    std::error_code ignored;
    return std::filesystem::is_regular_file(word, ignored) && findForms(word).empty();
  }

  Paste readInput() const {
    const std::string text = join(words_, " ");
    if (!namesFile(words_.front())) return Paste::read(decodeText(asBytes(text)));
    if (words_.size() > 1) throw InputError("give one file at a time, or join them with cat");
    const std::string contents = readLog(text);
    try {
      return Paste::read(contents);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", text == "-" ? "standard input" : text, error.what()));
    }
  }

  Exit show(const FormChoice& choice, int deviceSm) const {
    FormTable table(choice.forms, deviceSm, assembler());
    table.notes = choice.notes;
    printTo(stdout, "{}", json_ ? table.json() : table.text());

    bool builds = false;
    bool isUntried = false;
    for (const FormTable::Row& row : table.rows) {
      const FormTable::Cell* best = row.bestFor(deviceSm);
      builds = builds || (best != nullptr && best->isAccepted());
      const bool isListed = !row.form.source.empty();
      isUntried |= !isListed &&
                   row.at(Target::nativeTo(deviceSm)).assembly.status == Assembly::Status::kUnknown;
      if (isListed && std::ranges::any_of(row.cells, isBroken)) return Exit::kIncomplete;
    }
    if (device_.empty()) return Exit::kPass;
    if (choice.areOnlySimilar) return Exit::kIncomplete;
    if (builds) return Exit::kPass;
    return isUntried ? Exit::kIncomplete : Exit::kFail;
  }

  Exit show(const LogDiagnosis& diagnosis) const {
    printTo(stdout, "{}", json_ ? diagnosis.json() : diagnosis.text());
    if (device_.empty() || diagnosis.cure) return Exit::kPass;
    return diagnosis.has(LogDiagnosis::Cause::kDevice) ? Exit::kFail : Exit::kIncomplete;
  }

  int chooseDevice() const {
    if (device_.empty()) return kGb10Sm;
    const Target device{Target::parse(device_).sm};
    if (!PtxVersion::introducing(device)) {
      throw InputError(fmt::format(
          "--for: {} is not among the PTX ISA's targets from sm_75 to sm_121", device.name()));
    }
    return device.sm;
  }

  void chooseAssembler(bool isNeeded) {
    try {
      assembler_.emplace(ptxas_);
    } catch (const EnvironmentError& error) {
      if (isNeeded) throw;
      printTo(stderr, "{}. The answer below is the ISA's.\n", error.what());
    }
  }

  const Ptxas* assembler() const { return assembler_ ? &*assembler_ : nullptr; }

  std::vector<std::string> words_;
  std::string device_;
  std::string ptxas_;
  bool json_ = false;
  std::optional<Ptxas> assembler_;
};

const bool kAdded = addCommand<TargetsCommand>(
    "targets", "Show which targets take a PTX instruction, and the flag that builds it");

}  // namespace
}  // namespace gb10
