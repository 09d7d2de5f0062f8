#include <cmath>

#include <fmt/core.h>

#include "reports/capabilities.h"
#include "reports/report_file.h"
#include "reports/to_json.h"
#include "support/files.h"

namespace gb10 {
namespace {

/// The text of a JSON array or object with one item a line.
class Lines {
 public:
  void add(std::string_view item) {
    text_ += text_.empty() ? "\n" : ",\n";
    text_ += item;
  }
  void add(std::string_view key, std::string_view value) {
    add(oneLine(key));
    text_.append(": ").append(value);
  }
  std::string array() const { return "[" + text_ + "\n]"; }
  std::string object() const { return "{" + text_ + "\n}"; }

 private:
  std::string text_;
};

/// Values that stand once in a report, and that cases refer to by number.
template <class T>
class Table {
 public:
  size_t numberOf(const T& value) {
    const auto [place, isNew] = numbers_.try_emplace(value, numbers_.size());
    if (isNew) {
      if constexpr (std::is_same_v<T, Expectation>) {
        lines.add(oneLine(toJson(value)));
      } else {
        lines.add(oneLine(value));
      }
    }
    return place->second;
  }

  Lines lines;

 private:
  std::map<T, size_t> numbers_;
};

Json summaryOf(const Report& report) {
  Json summary = {{"planned", report.cases.size()}};
  for (const Verdict verdict : kVerdicts) summary[nameOf(verdict)] = report.count(verdict);
  return summary;
}

Lines capabilityLines(const Report& report) {
  Lines lines;
  for (const Capability& row : capabilitiesOf(report)) {
    lines.add(oneLine({{"feature", row.feature},
                       {"status", nameOf(row.status)},
                       {"stage", row.stage ? Json(nameOf(*row.stage)) : Json()},
                       {"cases", row.cases},
                       {"checked", row.checked}}));
  }
  return lines;
}

}  // namespace

std::string reportToJson(const Report& report) {
  Table<Expectation> expectations;
  Table<std::vector<std::string>> receipts;
  Lines cases;
  for (const CaseResult& result : report.cases) {
    Json object = toJson(result);
    if (result.expectation) object["expectation"] = expectations.numberOf(*result.expectation);
    if (!result.receipts.empty()) object["receipts"] = receipts.numberOf(result.receipts);
    if (result.verdict == Verdict::kFail) object["replay"] = report.replayCommand(result);
    cases.add(oneLine(object));
  }
  Lines probes;
  for (const auto& [name, probe] : report.probes) {
    probes.add(name, oneLine(toJson(probe)));
  }
  Lines images;
  for (const auto& [hash, image] : report.images) images.add(hash, oneLine(toJson(image)));

  Lines top;
  top.add("schema_version", oneLine(kReportSchemaVersion));
  top.add("tool", oneLine({{"name", "gb10-cts"}, {"version", report.toolVersion}}));
  top.add("verdict", oneLine(nameOf(report.verdict())));
  if (!report.stopReason.empty()) top.add("stop_reason", oneLine(report.stopReason));
  top.add("started_at", oneLine(report.startedAt));
  top.add("duration_ms", oneLine(std::round(report.durationMs)));
  top.add("settings", oneLine(toJson(withoutFolders(report.settings))));
  top.add("environment", oneLine(toJson(report.environment)));
  top.add("summary", oneLine(summaryOf(report)));
  top.add("probes", probes.object());
  top.add("expectations", expectations.lines.array());
  top.add("receipts", receipts.lines.array());
  top.add("images", images.object());
  top.add("cases", cases.array());
  top.add("capabilities", capabilityLines(report).array());
  return top.object() + '\n';
}

void writeReport(const std::string& path, const Report& report) {
  writeFileAtomically(path, reportToJson(report));
}

}  // namespace gb10
