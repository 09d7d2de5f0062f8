#include "suites/mma/kernel_build.h"

#include <map>

#include "fixtures/probe/matrix.h"
#include "fixtures/reference/mma/instruction_table.h"
#include "fixtures/toolchain/forms.h"
#include "suites/common/mma_form_source.h"
#include "suites/common/mma_opcodes.h"

namespace gb10::mma {
namespace {

std::string buildNameOf(const Instruction& instruction) {
  return featureOf(instruction) + " " + formNamed(formLike(instruction)).required.front().name();
}

std::map<std::string, Build> allBuilds() {
  std::map<std::string, Build> builds;
  std::map<std::string, std::string> lists;
  for (const Instruction& instruction : allInstructions()) {
    const std::string name = buildNameOf(instruction);
    Build& build = builds[name];
    build.file = instruction.isWarpgroup() ? "mma/mma_warpgroup.cu" : "mma/mma.cu";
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
