#include "suites/mma/kernel_build.h"

#include <map>

#include "fixtures/probe/matrix.h"
#include "fixtures/reference/mma/instruction_table.h"
#include "fixtures/toolchain/forms.h"
#include "suites/mma/form_source.h"
#include "suites/mma/opcodes.h"

namespace gb10::mma {
namespace {

/// The form of golden/instructions that needs the same targets.
std::string formLike(const Instruction& instruction) {
  if (instruction.isWarpgroup()) return "wgmma.mma_async.f16";
  const bool isSparse = instruction.isSparse();
  if (instruction.a == e2m1Packed) return isSparse ? "mma.sp.mxf4" : "mma.sync.mxf4";
  if (!instruction.kind.empty()) return isSparse ? "mma.sp.f8f6f4" : "mma.sync.f8f6f4.e2m1";
  if (instruction.a == e4m3 || instruction.a == e5m2) {
    return isSparse ? "mma.sp.ordered_metadata.e4m3" : "mma.sync.e4m3";
  }
  if (instruction.a == f64) return instruction.m == 16 ? "mma.sync.f64" : "mma.sync.f64.m8n8k4";
  if (isSparse) return "mma.sp.f16";
  if (instruction.a.isInteger()) return instruction.m == 8 ? "mma.sync.s8.m8n8k16" : "mma.sync.s8";
  return instruction.a == f16 && instruction.k == 8 ? "mma.sync.f16.m16n8k8" : "mma.sync.f16";
}

std::string buildNameOf(const Instruction& instruction) {
  return featureOf(instruction) + " " + formNamed(formLike(instruction)).required.front().name();
}

std::map<std::string, Build> allBuilds() {
  std::map<std::string, Build> builds;
  std::map<std::string, std::string> lists;
  for (const Instruction& instruction : allInstructions()) {
    const std::string name = buildNameOf(instruction);
    Build& build = builds[name];
    build.file = instruction.isWarpgroup() ? "mma_warpgroup.cu" : "mma.cu";
    build.name = idPart(name);
    build.needs = {formLike(instruction)};
    build.prelude += formSourceOf(instruction);
    lists[name] += " X(" + instruction.name() + ")";
    for (Opcode& opcode : opcodesOf(instruction)) {
      opcode.kernel = kernelOf(instruction);
      build.opcodes.push_back(std::move(opcode));
    }
  }
  for (auto& [name, build] : builds)
    build.prelude += "#define FOR_EACH_FORM(X)" + lists[name] + "\n";
  return builds;
}

}  // namespace

std::string featureOf(const Instruction& instruction) {
  if (instruction.isWarpgroup()) return "wgmma";
  const std::string form = instruction.isSparse() ? "mma.sp " : "mma.sync ";
  if (!instruction.kind.empty()) return form + std::string(instruction.kind);
  if (instruction.a.isInteger()) return form + "integer";
  if (instruction.a == f64) return form + "f64";
  return form + (instruction.a.bits == 8 ? "FP8" : "f16, bf16, tf32");
}

const Build& buildOf(const Instruction& instruction) {
  static const std::map<std::string, Build> builds = allBuilds();
  return builds.at(buildNameOf(instruction));
}

std::string kernelOf(const Instruction& instruction) { return "k_" + instruction.name(); }

}  // namespace gb10::mma
