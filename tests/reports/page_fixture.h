#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "reports/render/commands.h"
#include "reports/report.h"
#include "tests/common/sandbox.h"

namespace gb10 {

/// 576 launches, of which n33 fails, a rung of the ladder, and an instruction on two targets.
Report reportWithEveryChart();

/// Reads pages in Chromium.
class Page : public testing::Test {
 protected:
  void SetUp() override;

  /// One more page, for the script to visit() as NAME.html.
  void add(const std::string& name, const Report& report, const ReportPlace& place = {});

  /// Opens the report's page and runs `script`, which uses the functions of page_reader.js.
  void expectInBrowser(const Report& report, const std::string& script);
  /// The same for the page.html that the test has written.
  void expectInBrowser(const std::string& script);

  /// Runs a command line as a reader who pastes it does.
  ProcessResult paste(const std::string& line) const;

  Sandbox sandbox_;
  /// What the last script gave to take().
  std::vector<std::string> taken_;
};

}  // namespace gb10
