// The guards against exhausting the memory that a GB10 shares with its host.

#include "fixtures/cubin/driver_routines.h"
#include "fixtures/driver/device.h"
#include "fixtures/toolchain/forms.h"
#include "fixtures/toolchain/toolkit.h"
#include "support/text.h"
#include "tests/host/spark.h"

namespace gb10 {
namespace {

using testing::HasSubstr;
using testing::Not;

/// In MB, as on a Spark with Linux 7.0.
constexpr uint64_t kCma = 10'400;
constexpr const char* kRoutineCase = "tma/BulkToCluster.Run/cluster1_toSelf_bytes16_*";

TEST_F(Spark, ADriverRoutineIsNotLoadedIntoMemoryThatOnlyTheCmaHas) {
  setMemory(200, kCma);
  EXPECT_EQ(run(kRoutineCase), 3) << said;
  EXPECT_THAT(onlyCase().reason, HasSubstr("Too little is free"));
  EXPECT_THAT(box.read("stand-in-log"), Not(HasSubstr("syscalls")));
}

TEST_F(Spark, ADriverRoutineNeedsRoomForThisDevicesThreadsAlone) {
  EXPECT_EQ(syscallHeadroomBytes(uint64_t{170} * 1536), 8'000'000'000);
  setMemory(2250, kCma);
  run(kRoutineCase);
  EXPECT_EQ(onlyCase().records.integer(kMemoryNeeded), 8'000'000'000 * 48 / 170);
  setMemory(2270, kCma);
  run(kRoutineCase);
  EXPECT_EQ(onlyCase().stage, Stage::kCompare);
  EXPECT_THAT(box.read("stand-in-log"), HasSubstr("syscalls"));
}

TEST_F(Spark, TheBudgetOfACaseLeavesTheCmaOut) {
  const std::string filter = "launch/Baseline.Run/block32";
  setMemory(0, kCma);
  EXPECT_EQ(run(filter), 3) << said;
  EXPECT_THAT(onlyCase().reason, HasSubstr("Too little is free"));
  box.write("system/proc/meminfo", "MemAvailable: 1000 kB\n");
  EXPECT_EQ(run(filter), 0) << "a kernel without CMA: " << said;
}

TEST_F(Spark, TheBandwidthIsMeasuredBesideAModelThatLeavesLittle) {
  for (const auto& [megabytes, matrix] : {std::pair{4000, 512}, {2300, 256}, {1000, 128}}) {
    setMemory(megabytes, kCma);
    run("health/Bandwidth.*");
    EXPECT_EQ(onlyCase().stage, Stage::kCompare) << said;
    EXPECT_EQ(onlyCase().records.integer("matrix_bytes"), int64_t{matrix} << 20);
  }
}

TEST_F(Spark, TheCmaDoesNotHideThatThePageCacheHoldsTheMemory) {
  setMemory(8'200, kCma, 8'000);
  box.useStandIn("cuDevicePrimaryCtxRetain=2");
  EXPECT_EQ(cts(baselineRun()), 3);
  EXPECT_THAT(said, testing::AllOf(HasSubstr("0.2 GiB is free"), HasSubstr("drop_caches")));
}

/// The stand-in has a Spark's memory, of which a thorough test leaves an eighth: 15,972 MB.
class ThoroughMemory : public Spark {
 protected:
  /// Gives the mebibytes that it tested.
  int64_t test(uint64_t megabytes, const std::string& rules, int status = 0) {
    setMemory(megabytes, 0);
    box.useStandIn("clock=2450,attribute18=1," + rules);
    EXPECT_EQ(cts({"run", "--thorough", "--filter", "*MemoryTest*All*", "--report", "report.json"}),
              status)
        << said;
    const Value* const tested = (last = onlyCase()).measurements.find("tested_mib");
    return tested != nullptr ? *tested->as<int64_t>() : 0;
  }

  CaseResult last;
};

TEST_F(ThoroughMemory, TakesAllButTheHostsShareAndSaysHowMuch) {
  EXPECT_THAT(test(16'072, ""), testing::AllOf(testing::Ge(88), testing::Le(96)));
  EXPECT_THAT(said,
              testing::ContainsRegex(
                  "Memory: +[0-9]+ MiB tested, of 15.0 GiB that were free and 119 GiB in all"));
  EXPECT_THAT(said, HasSubstr("Less than half of the memory was tested"));
  EXPECT_EQ(test(15'900, "", 3), 0);
  EXPECT_THAT(last.reason, HasSubstr("Too little is free"));
}

TEST_F(ThoroughMemory, StopsGrowingWhenTheHostRunsShortOrTheDriverRefuses) {
  // Of 100 MB, half and 30 MB are to be had. The pool rounds each piece of 2.8 MiB up to 4.
  EXPECT_THAT(test(16'072, "host_has=16072000000"),
              testing::AllOf(testing::Ge(28), testing::Le(36)));
  EXPECT_THAT(test(16'072, "most=30000000"), testing::AllOf(testing::Ge(16), testing::Le(20)));
}

TEST_F(ThoroughMemory, GivesTheOffsetOfABadBitInALaterPiece) {
  test(16'072, "bad_byte=" + std::to_string(0x5000008), 1);
  EXPECT_THAT(last.reason, HasSubstr("at offset 0x5000008 the bits 0x0000000000000008 flipped"));
  EXPECT_THAT(said, HasSubstr("--thorough"));
}

TEST_F(ThoroughMemory, IsNotMissedByARunWithoutIt) {
  box.options.environment["GB10_CTS_MEMORY_BUDGET_MIB"] = "8";
  box.useStandIn("clock=2450");
  ASSERT_EQ(cts({"run", "--thorough", "--filter", "*MemoryTest*", "--report", "thorough.json"}), 0)
      << said;
  ASSERT_EQ(run("*MemoryTest*"), 0) << said;
  EXPECT_EQ(cts({"diff", "thorough.json", "report.json"}), 0);
  EXPECT_THAT(said, HasSubstr("the lack of --thorough"));
}

TEST_F(Spark, AMemoryTestThatIsCutBelowTheUsersLimitSaysSo) {
  box.useStandIn("clock=2450,attribute18=1");
  setMemory(200, 0);
  box.options.environment["GB10_CTS_MEMORY_BUDGET_MIB"] = "65536";
  EXPECT_EQ(run("*MemoryTest*Address"), 0) << said;
  EXPECT_THAT(
      said,
      HasSubstr("less than the 64.0 GiB of GB10_CTS_MEMORY_BUDGET_MIB, because only --thorough"));
  box.options.environment["GB10_CTS_MEMORY_BUDGET_MIB"] = "32";
  EXPECT_EQ(run("*MemoryTest*Address"), 0) << said;
  EXPECT_THAT(said, Not(HasSubstr("Memory:")));
}

class Routines : public Spark {
 protected:
  /// Makes <name>.ptx, <name>.cubin, and a fatbin of each.
  void build(const std::string& name, const std::string& target) {
    box.write(name + ".ptx",
              replaced(readFile(sourceFolder() / "tests/cubin/data" / (name + ".ptx")), "TARGET",
                       "sm_" + target));
    tool("ptxas", {"-arch", "sm_" + target, name + ".ptx", "-o", name + ".cubin"});
    for (const std::string kind : {"ptx", "cubin"}) {
      tool("fatbinary", {"-64", "--compress-all", fmt::format("--create={}.{}.fatbin", name, kind),
                         fmt::format("--image3=kind={},sm={},file={}.{}",
                                     kind == "ptx" ? kind : "elf", target, name, kind)});
    }
  }

  bool isHeldBack(const std::string& file) {
    const int status = cts({"load", file, "none"});
    EXPECT_EQ(status == 3, contains(said, "may import a driver routine")) << said;
    return status == 3;
  }

  const std::vector<std::string> kinds = {".ptx", ".cubin", ".ptx.fatbin", ".cubin.fatbin"};

 private:
  void tool(const std::string& name, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), findToolkitProgram(name));
    ASSERT_EQ(runProcess(arguments, {.workingFolder = box.path("")}).status.code, 0) << name;
  }
};

TEST_F(Routines, LoadGuardsEveryKindOfImage) {
  build("multicast", "121a");
  build("trivial", "121a");
  for (const std::string& kind : kinds) {
    setMemory(200, kCma);
    EXPECT_TRUE(isHeldBack("multicast" + kind)) << kind;
    EXPECT_THAT(said, HasSubstr("needs 2258 MB available, and there are 199 MB"));
    EXPECT_FALSE(isHeldBack("trivial" + kind)) << kind;
    setMemory(3000, kCma);
    EXPECT_FALSE(isHeldBack("multicast" + kind)) << kind;
  }
}

TEST_F(Routines, CountOnlyWhereTheDeviceWouldLoadOne) {
  const auto imports = [&](const std::string& kind, int sm) {
    return mayImportDriverRoutine(asBytes(box.read("multicast" + kind)), sm);
  };
  build("multicast", "90");
  for (const std::string& kind : kinds) {
    EXPECT_FALSE(imports(kind, 90)) << kind;
    EXPECT_EQ(imports(kind, 121), kind.starts_with(".ptx")) << kind;
  }
  build("multicast", "120a");
  EXPECT_FALSE(imports(".cubin.fatbin", 121));
  EXPECT_TRUE(
      mayImportDriverRoutine(asBytes(box.read("multicast.cubin.fatbin").substr(0, 40)), 121));
}

TEST_F(Routines, AreForeseenInPtxJustWhereTheAssemblerImportsOne) {
  const Ptxas ptxas;
  const Target gb10 = Target::nativeTo(121);
  size_t importing = 0;
  for (const Form& form : forms()) {
    if (!form.isAllowedOn(gb10)) continue;
    const bool imports = !form.assemble(ptxas, gb10).syscalls.empty();
    EXPECT_EQ(mayImportDriverRoutine(asBytes(form.moduleFor(gb10)), gb10.sm), imports) << form.name;
    importing += imports ? 1 : 0;
  }
  EXPECT_GT(importing, 1U);
}

}  // namespace
}  // namespace gb10
