
#include <fmt/core.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/probe.h"
#include "fixtures/toolchain/form_kernel.h"
#include "fixtures/toolchain/forms.h"
#include "suites/common/chosen_ptxas.h"
#include "support/text.h"

namespace gb10 {
namespace {

constexpr std::string_view kPtxPrefix = "ptx.";

Target targetOf(const Params& params) { return Target::parse(params.text("target")); }

Matrix againstEveryTarget(const std::vector<Value>& features) {
  std::vector<Value> targets;
  for (const Target target : matrixTargets()) targets.emplace_back(target.name());
  return Matrix().axis("feature", features).axis("target", targets);
}

void attachToBundle(Case& test, const std::string& ptx, Target target) {
  Capture(test).attach("source/kernel.ptx", ptx);
  Capture(test).attach(
      "source/compile.sh",
      fmt::format(
          "#!/bin/sh\n# The suite used ptxas {}.\nptxas -arch={} kernel.ptx -o kernel.cubin\n",
          chosenPtxas(test.settings()).release(), target.name()));
}

/// Only a refusal that blames the target is one. An accepted module must give that target's cubin.
void observe(Case& test, const Assembly& assembly) {
  test.enter(Stage::kCompile);
  test.record("result", assembly.summary());
  switch (assembly.status) {
    case Assembly::Status::kUnknown:
      test.unsupported(fmt::format("ptxas {} is too old: {}",
                                   chosenPtxas(test.settings()).release(), assembly.message));
    case Assembly::Status::kRefused:
      test.record("message", assembly.message);
      test.refused(assembly.message);
    case Assembly::Status::kBroken:
      // The message is the signature, so that an erratum excuses no other error.
      test.mismatch(
          fmt::format("a broken probe, or a defect: ptxas {} failed, and not for the target: {}",
                      chosenPtxas(test.settings()).release(), assembly.message),
          {{"ptxas_error", assembly.message}});
      return;
    case Assembly::Status::kAccepted: break;
  }
  if (!assembly.message.empty()) test.record("message", assembly.message);
  if (!assembly.syscalls.empty()) test.record("syscalls", join(assembly.syscalls, ", "));

  const auto marks = [](Target target) {
    return std::vector<int>{target.sm, target.suffix == Target::Suffix::kArchitecture};
  };
  std::vector<int> built = marks(assembly.cubinTarget);
  test.offerToSabotage(std::span(built));
  test.expectEqual("the cubin's SM number and suffix", built, marks(targetOf(test.params())));
}

const Form& formOf(const Params& params) { return formNamed(params.text("feature")); }

Assembly assembleForm(const Params& params, const RunSettings& settings) {
  return formOf(params).assemble(chosenPtxas(settings), targetOf(params));
}

Matrix formMatrix() {
  std::vector<Value> names;
  for (const Form& form : forms()) names.emplace_back(form.name);
  return againstEveryTarget(names);
}

void checkForm(Case& test) {
  const Form& form = formOf(test.params());
  const Target target = targetOf(test.params());
  Expectation expectation{.basis = Basis::kVendorDoc, .source = form.source};
  if (!form.isAllowedOn(target)) {
    expectation.outcome = Outcome::kRefused;
    expectation.stage = Stage::kCompile;
  }
  test.expect(expectation);
  test.record("isa_allows", form.isAllowedOn(target));
  test.record("ptx_version", form.versionFor(target).name());
  attachToBundle(test, form.moduleFor(target), target);
  observe(test, assembleForm(test.params(), test.settings()));
}

Target writtenFor(const Params& params) {
  return Target::parse(params.text("feature").substr(kPtxPrefix.size()));
}

std::string moduleFor(Target written) {
  return ptxHeader(PtxVersion::introducing(written).value(), written) +
         kernelAround("add.s32 %r0, %r1, %r2;");
}

Assembly assembleForOtherTarget(const Params& params, const RunSettings& settings) {
  return chosenPtxas(settings).assemble(moduleFor(writtenFor(params)), targetOf(params));
}

Matrix ptxTargetMatrix() {
  std::vector<Value> features{fmt::format("{}sm_80", kPtxPrefix)};
  for (const Target target : matrixTargets()) {
    features.emplace_back(fmt::format("{}{}", kPtxPrefix, target.name()));
  }
  return againstEveryTarget(features);
}

void checkPtxTarget(Case& test) {
  const Target written = writtenFor(test.params());
  Target target = targetOf(test.params());
  // Family PTX builds for every member from its own number on, whatever the member's suffix.
  if (written.suffix == Target::Suffix::kFamily) target = Target::nativeTo(target.sm);
  test.expect(target.provides(written) ? "ptx_fits_target" : "ptx_misfits_target");
  attachToBundle(test, moduleFor(written), targetOf(test.params()));
  observe(test, assembleForOtherTarget(test.params(), test.settings()));
}

}  // namespace

GB10_SUITE(toolchain, {.title = "What the assembler accepts",
                       .place = 790,
                       .traits = {Trait::kInstructionChart, Trait::kUsesPtxas}})

GB10_PROBE(toolchain, Instruction,
           {.about = "ptxas takes an instruction on the targets that the PTX ISA lists, and "
                     "refuses it on the others.",
            .source = isaSection("instruction-set"),
            .matrix = formMatrix(),
            .needsGpu = false,
            .warm = [](const Params& params, Target,
                       const RunSettings& ofRun) { assembleForm(params, ofRun); },
            .run = checkForm})

GB10_PROBE(
    toolchain, PtxTarget,
    {.about = "ptxas builds PTX written for one target for just those that its suffix allows.",
     .source = isaSection("ptx-module-directives-target"),
     .matrix = ptxTargetMatrix(),
     .needsGpu = false,
     .warm = [](const Params& params, Target,
                const RunSettings& ofRun) { assembleForOtherTarget(params, ofRun); },
     .run = checkPtxTarget})

}  // namespace gb10
