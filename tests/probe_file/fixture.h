// The stand-in driver does what k_baseline would, and runs no other kernel.
#pragma once

#include <map>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fixtures/probe_file/probe_file.h"
#include "reports/report_file.h"
#include "support/error.h"
#include "support/text.h"
#include "tests/common/runs.h"

namespace gb10::probe_file {

using Keys = std::map<std::string, std::string>;

constexpr const char* kSource = R"(
extern "C" __global__ void k_baseline(int* out) { out[threadIdx.x] = 2 * threadIdx.x + 1; }
template <class T> __global__ void idle(T* out) {}
template __global__ void idle<int>(int*);
)";

inline Keys buffer(const std::string& keys) {
  return {{"arguments", R"([{"name": "out", "type": "s32", )" + keys + "}]"}};
}

inline Keys operator+(Keys left, const Keys& right) {
  left.insert(right.begin(), right.end());
  return left;
}

class ProbeFiles : public testing::Test {
 protected:
  /// A sound file, with these keys added or replaced.
  Path write(const Keys& changes, const std::string& name = "p.json") {
    sandbox.write(Path(name).replace_filename("k.cu"), kSource);
    const Keys sound =
        Keys{{"format_version", "1"}, {"source", R"("k.cu")"}, {"kernel", R"("k_baseline")"}} +
        buffer(R"("count": "threads", "expect": "2 * i + 1")");
    std::vector<std::string> members;
    for (const auto& [key, value] : changes + sound)
      members.push_back(fmt::format("\"{}\": {}", key, value));
    return sandbox.write(name, '{' + join(members, ",\n") + '}');
  }

  ProcessResult run(const Path& file, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"run", "--probe", file, "--report", "report.json"});
    return sandbox.cts(options);
  }

  /// "block32 pass", for each of the file's own cases.
  std::vector<std::string> verdicts() const {
    std::vector<std::string> found;
    for (const JsonReader& result :
         JsonReader::open(sandbox.path("report.json")).at("cases").items()) {
      const std::string& id = result.at("id").text();
      if (id.starts_with("user/File."))
        found.push_back(id.substr(id.rfind('/') + 1) + ' ' + result.at("verdict").text());
    }
    return found;
  }

  /// Of the last run's first case that did not pass.
  std::string reason() const {
    for (const CaseResult& result : readReport(sandbox.path("report.json")).cases) {
      if (result.verdict != Verdict::kPass) return withAdvice(result.reason, result.advice);
    }
    return {};
  }

  void expectMistake(const Keys& keys, const std::string& message) {
    const Path path = write(keys);
    const auto read = [&] {
      ProbeFile file(path, 1);
      validate(file, Target::nativeTo(121));
    };
    EXPECT_THAT(read, testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
  }

  /// Runs a shell script in the sandbox, with gb10-cts and the toolkit's programs in PATH.
  ProcessResult shell(const std::string& script) const {
    return sandbox.run({"sh", "-ec", "PATH=$0:$PATH:${CUDA_HOME:-/usr/local/cuda}/bin\n" + script,
                        buildFolder() / "bin"});
  }

  Sandbox sandbox;
};

}  // namespace gb10::probe_file
