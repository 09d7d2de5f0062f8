#include "reports/copy_speeds.h"

#include <map>

#include <fmt/core.h>

namespace gb10 {
namespace {

struct Times {
  int64_t copy = 0;
  int64_t plain = 0;

  double ratio() const { return static_cast<double>(copy) / static_cast<double>(plain); }
};

int64_t measured(const CaseResult& result, std::string_view name) {
  const Value* const value = result.measurements.find(name);
  return value != nullptr && value->as<int64_t>() != nullptr ? *value->as<int64_t>() : 0;
}

}  // namespace

std::vector<std::string> describeCopySpeeds(const Report& report) {
  std::map<std::string, Times> worst;
  for (const CaseResult& result : report.cases) {
    const Times times{measured(result, kCopyNanoseconds), measured(result, kPlainCopyNanoseconds)};
    if (result.outcome != Outcome::kOk || times.copy <= 0 || times.plain <= 0) continue;
    Times& known = worst.try_emplace(result.feature, times).first->second;
    if (times.ratio() > known.ratio()) known = times;
  }
  std::vector<std::string> sentences;
  for (const auto& [feature, times] : worst) {
    sentences.push_back(
        fmt::format("{} took up to {:.1f} times as long as a plain copy: {} ns against {} ns.",
                    feature, times.ratio(), times.copy, times.plain));
  }
  return sentences;
}

}  // namespace gb10
