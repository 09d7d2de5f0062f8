// The evidence for what golden/errata.json says of users' languages and of the ways round.

#include <regex>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fixtures/toolchain/nvrtc.h"
#include "fixtures/toolchain/ptxas.h"
#include "fixtures/toolchain/toolkit.h"
#include "fixtures/verdict/errata.h"
#include "reports/compiler_findings.h"
#include "reports/errata_reach.h"
#include "reports/report_file.h"
#include "suites/compiler/generator/known_faults.h"
#include "support/error.h"
#include "support/text.h"
#include "tests/common/disassembly.h"
#include "tests/common/sandbox.h"

namespace gb10::compiler {
namespace {

using testing::HasSubstr;

constexpr const char* kPrelude = R"(#include <cuda_bf16.h>
#include <cuda_fp16.h>
// The braces fix the order of the loads.
template <class Result, class... Operands>
__device__ void call(Result (*function)(Operands...), char* record) {
  struct Call {
    Result result;
    __device__ Call(Result (*called)(Operands...), Operands... operands) : result(called(operands...)) {}
  };
  int place = 0;
  *(Result*)record = Call{function, *(Operands*)(record + 16 * ++place)...}.result;
}
)";

std::string kernelOf(const std::string& erratum) { return replaced(erratum, "-", "_"); }

/// As Encounter::machineCode takes them.
std::string instructionsIn(std::string_view code) {
  std::string text;
  for (const std::string& line : split(code, '\n')) {
    if (const size_t start = line.find("*/"); start != std::string::npos && line.ends_with(';'))
      text += fmt::format("{}; ", trimmed(line.substr(start + 2, line.size() - start - 3)));
  }
  return text;
}

TEST(Reach, EachLineOfCudaShowsItsMistakeInTheMachineCode) {
  if (!canDisassemble()) GTEST_SKIP() << "nvdisasm is not in PATH";
  // NVRTC does not always tell its patch level.
  const std::string tools = "CUDA " + Ptxas().release();
  std::map<std::string, std::map<std::string, Encounter>> byTarget;
  for (const auto& [id, reach] : readReaches(dataFolder() / "golden/errata.json")) {
    if (!reach.cuda || reach.cuda->tools != tools) continue;
    for (const std::string& target : reach.cuda->targets) byTarget[target][id] = *reach.cuda;
  }
  if (byTarget.empty()) GTEST_SKIP() << "nothing was seen with this toolkit";
  for (const auto& [target, encounters] : byTarget) {
    std::string source = kPrelude;
    for (const auto& [id, met] : encounters) {
      source += fmt::format(R"(namespace of_{0} {{ __device__ {1} }}
extern "C" __global__ void {0}(char* records) {{ call(of_{0}::f, records + 128 * threadIdx.x); }}
)",
                            kernelOf(id), met.code);
    }
    for (const bool optimises : {true, false}) {
      const Compilation compiled =
          compileCuda({.name = "reach.cu", .text = source}, Target::parse(target),
                      {optimises ? "--ptxas-options=-O3" : "--ptxas-options=-O0", "--device-int128",
                       "-I" + findInToolkit("include/cuda_fp16.h").parent_path().string()});
      ASSERT_TRUE(compiled.succeeded) << compiled.log;
      const std::string listing = disassemble(compiled.image);
      for (const auto& [id, met] : encounters) {
        const std::string code = instructionsIn(codeOf(listing, kernelOf(id)));
        ASSERT_THAT(code, HasSubstr("EXIT"));
        EXPECT_EQ(std::regex_search(code, std::regex(met.machineCode)), optimises)
            << id << " for " << target << ": " << code;
      }
    }
  }
}

TEST(Reach, AWayRoundThatCitesTheControlAsksForAllThatTheControlChanged) {
  const Report recorded = readReport(sourceFolder() / "reports/recorded/h200.json.gz");
  const std::vector<Miscompilation> finds = compilerFindingsOf(recorded).value().miscompilations;
  size_t checked = 0;
  for (const KnownFault& fault : knownFaults()) {
    const auto erratum = std::ranges::find(Errata::shipped().all(), fault.id, &Erratum::id);
    const JsonReader ways = erratum->miscompilation.value().at("ways_round");
    if (ways.isText()) continue;
    bool hasConstant = false;
    bool hasGuard = false;
    forEachStatement(fault.example.statements, [&](const Statement& statement) {
      hasConstant |= std::ranges::any_of(statement.operands, &Operand::isImmediate);
      hasGuard |= statement.row != nullptr && statement.guard != kNoRegister;
    });
    for (const std::string& way : ways.texts()) {
      if (!matchesFilter("unoptimised:unoptimised-without-*", way)) continue;
      ++checked;
      EXPECT_EQ(way, hasGuard      ? "unoptimised-without-guards"
                     : hasConstant ? "unoptimised-without-constants"
                                   : "unoptimised")
          << fault.id;
      const auto find = std::ranges::find(finds, fault.id, &Miscompilation::erratum);
      EXPECT_TRUE(find != finds.end() && find->suspect == Suspect::kCompiler) << fault.id;
    }
  }
  EXPECT_GT(checked, 0);
  for (const std::string& id : compilerErrataOf(recorded))
    EXPECT_NE(reachOf(id).effect, "") << id << " does not say";
}

TEST(Reach, IsSeenOrNotKnownAndNeverDenied) {
  const Sandbox box;
  const auto reading = [&](const std::string& keys) {
    return
        [file = box.write("errata.json", R"({"ways_round": {}, "errata": {"a": {"effect": "", )" +
                                             keys + "}}}")] { readReaches(file); };
  };
  const auto isRefusedFor = [](const char* key) {
    return testing::ThrowsMessage<InputError>(HasSubstr(key));
  };
  EXPECT_THAT(reading(R"("cuda": "cannot", "triton": "not known", "ways_round": "not known")"),
              isRefusedFor("cuda"));
  EXPECT_THAT(reading(R"("cuda": "not known", "ways_round": "not known")"), isRefusedFor("triton"));
  EXPECT_THAT(reading(R"("cuda": "not known", "triton": "not known", "ways_round": ["hope"])"),
              isRefusedFor("hope"));
}

}  // namespace
}  // namespace gb10::compiler
