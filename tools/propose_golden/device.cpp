#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "fixtures/golden/golden_device.h"
#include "reports/render/escape.h"
#include "support/json_reader.h"
#include "support/text.h"
#include "tools/propose_golden/proposal.h"

namespace gb10 {
namespace {

/// "NVIDIA H100 80GB HBM3" gives "h100-80gb-hbm3".
std::string stemFor(const std::string& name) {
  std::string letters = lowerCase(name.substr(0, 80));
  std::ranges::replace_if(
      letters, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  std::vector<std::string> words = split(letters, ' ');
  std::erase(words, "nvidia");
  return words.empty() ? "device" : join(words, "-");
}

/// A second file for one product would leave it open which of them counts.
std::string fileFor(const std::string& name, const Path& devices) {
  for (const auto& entry : std::filesystem::directory_iterator(devices)) {
    const JsonReader file = JsonReader::open(entry.path());
    if (file.textOr("name") == name) return entry.path().filename();
  }
  return stemFor(name) + ".json";
}

}  // namespace

void proposeDevice(const Report& report, const Path& golden, const std::string& source,
                   Proposal& proposal) {
  std::map<std::string, const CaseResult*> casesByAttribute;
  for (const CaseResult& result : report.cases) {
    const Value* const name = result.params.find("name");
    if (report.probeOf(result).has(Trait::kReadsAttributes) && name != nullptr)
      casesByAttribute[name->text()] = &result;
  }
  if (const auto shared = casesByAttribute.find("MPS_ENABLED");
      shared != casesByAttribute.end() && shared->second->records.is("value", 1)) {
    proposal.leftOut.emplace_back(
        "device attributes: under the Multi-Process Service, a run may see a part of the device");
    return;
  }
  std::vector<std::string> lines;
  for (const DeviceAttribute& attribute :
       readDeviceAttributes(golden / "devices" / "attributes.json")) {
    const auto found = casesByAttribute.find(attribute.name);
    // What belongs to one machine is no fact about the product.
    if (found == casesByAttribute.end() || attribute.dependsOn == DependsOn::kUnit) continue;
    const CaseResult& result = *found->second;
    const Value* const value = result.records.find("value");
    const bool wasAccepted =
        result.verdict == Verdict::kPass || result.verdict == Verdict::kObserved;
    if (wasAccepted && result.outcome == Outcome::kOk && value != nullptr &&
        value->as<int64_t>() != nullptr) {
      lines.push_back(fmt::format("    \"{}\": {}", attribute.name, value->text()));
    } else if (result.verdict != Verdict::kUnsupported) {
      proposal.leftOut.push_back(
          fmt::format("device attribute {}: {}", attribute.name, result.reason));
    }
  }
  if (lines.empty()) return;
  const std::string name = factOf(report.environment, "device", "name");
  proposal.files["devices/" + fileFor(name, golden / "devices")] = fmt::format(
      "{{\n  \"format\": 1,\n  \"name\": {},\n  \"compute_capability\": {},\n  \"basis\": "
      "\"measured\",\n"
      "  \"source\": {},\n  \"attributes\": {{\n{}\n  }}\n}}\n",
      jsonString(name), jsonString(factOf(report.environment, "device", "compute_capability")),
      jsonString(source), join(lines, ",\n"));
  proposal.taken.push_back(counted(lines.size(), "device attribute"));
}

}  // namespace gb10
