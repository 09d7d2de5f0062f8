// Runs gb10-cts on a function of the host's library of convs, under the stand-in driver.
#pragma once

#include <gmock/gmock.h>

#include "support/json_reader.h"
#include "tests/common/sandbox.h"

namespace gb10 {

class UserConv : public testing::Test {
 protected:
  UserConv() { sandbox_.useStandIn(); }

  ProcessResult cts(const std::string& command, const std::string& symbol,
                    std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(),
                     {command, "--ssm-library", HOST_CONVS, "--ssm-symbol", symbol});
    return sandbox_.cts(arguments);
  }

  std::vector<JsonReader> run(const std::string& symbol, const std::string& filter, int status,
                              std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.end(), {"--filter", filter, "--report", "report.json"});
    const ProcessResult result = cts("run", symbol, arguments);
    EXPECT_EQ(result.status.code, status) << result.output << result.errors;
    return JsonReader::open(sandbox_.path("report.json")).at("cases").items();
  }

  std::string reasonOfOnly(const std::string& symbol, const std::string& filter) const {
    const std::vector<JsonReader> cases = run(symbol, filter, 1);
    EXPECT_EQ(cases.size(), 1);
    return cases.at(0).textOr("reason");
  }

  void expectRefusal(const ProcessResult& result, const std::string& cause) const {
    EXPECT_EQ(result.status.code, 2);
    EXPECT_THAT(result.errors, testing::HasSubstr(cause));
  }

  Sandbox sandbox_;
};

}  // namespace gb10
