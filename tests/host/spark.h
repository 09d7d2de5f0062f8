#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "tests/common/runs.h"

namespace gb10 {

/// The stand-in driver on a host whose system files the test writes, under system/ in the sandbox.
class Spark : public testing::Test {
 protected:
  Spark() {
    box.useStandIn();
    setMemory(100'000, 0);
    box.options.environment["FAKE_SYSTEM"] = canonical(box.path("system"));
    box.options.environment["LD_PRELOAD"] = buildFolder() / "tests/host/libfake-system.so";
  }

  /// In MB. The CMA's share is counted in the first two lines, as Linux does.
  void setMemory(uint64_t usable, uint64_t inCma, uint64_t pageCache = 0) const {
    const auto kibibytes = [](uint64_t megabytes) { return megabytes * 1'000'000 / 1024; };
    box.write(
        "system/proc/meminfo",
        fmt::format("MemTotal: 125513944 kB\nMemFree: {} kB\nMemAvailable: {} kB\n"
                    "Active(file): 0 kB\nInactive(file): {} kB\nCmaTotal: 0 kB\nCmaFree: {} kB\n",
                    kibibytes(usable + inCma - pageCache), kibibytes(usable + inCma),
                    kibibytes(pageCache), kibibytes(inCma)));
  }

  /// Gives the exit status.
  int cts(const std::vector<std::string>& arguments) {
    const ProcessResult result = box.cts(arguments);
    said = result.output + result.errors;
    return result.status.code;
  }
  int run(const std::string& filter, const std::string& report = "report.json") {
    return cts({"run", "--filter", filter, "--report", report});
  }

  Report report() const { return readReport(box.path("report.json")); }
  CaseResult onlyCase() const {
    const std::vector<CaseResult> cases = report().cases;
    EXPECT_EQ(cases.size(), 1U);
    return cases.at(0);
  }

  Sandbox box;
  /// All that the last command printed.
  std::string said;
};

}  // namespace gb10
