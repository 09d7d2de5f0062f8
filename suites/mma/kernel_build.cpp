#include "suites/mma/kernel_build.h"

#include <map>

#include "fixtures/probe/matrix.h"
#include "fixtures/reference/mma/instruction_table.h"
#include "suites/common/mma_form_source.h"
#include "suites/common/mma_opcodes.h"

namespace gb10::mma {
namespace {

std::map<std::string, Build> allBuilds() {
  std::map<std::string, Build> builds;
  std::map<std::string, std::string> lists;
  for (const Instruction& instruction : allInstructions()) {
    const std::string name = familyOf(instruction);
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

const Build& buildOf(const Instruction& instruction) {
  static const std::map<std::string, Build> builds = allBuilds();
  return builds.at(familyOf(instruction));
}

std::string kernelOf(const Instruction& instruction) { return "k_" + instruction.name(); }

}  // namespace gb10::mma
