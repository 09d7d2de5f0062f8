#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>

#include "reports/journal.h"
#include "reports/redact.h"
#include "reports/to_json.h"
#include "support/error.h"

namespace gb10 {
namespace {

std::string entry(std::string_view kind, const Json& body) {
  return fmt::format("{{\"{}\":{}}}\n", kind, jsonLine(body));
}

Json wholeCase(CaseResult result) {
  redact(result);
  Json object = toJson(result);
  if (result.expectation) object["expectation"] = toJson(*result.expectation);
  if (!result.driverCalls.empty()) object["receipts"] = std::move(result.driverCalls);
  return object;
}

[[noreturn]] void cannotWrite(const std::string& path) {
  throw EnvironmentError(
      fmt::format("cannot write the journal {}: {}", path, std::strerror(errno)));
}

}  // namespace

JournalWriter::JournalWriter(std::string path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)) {
  if (!file_.isOpen()) cannotWrite(path_);
  // Ends a line that the writer before may have left torn.
  if (lseek(file_.get(), 0, SEEK_END) > 0) append("\n");
}

void JournalWriter::begin(const RunSettings& settings, std::string_view startedAt) {
  append(entry("journal", {{"format_version", kJournalVersion},
                           {"tool_version", toolVersion()},
                           {"started_at", startedAt},
                           {"settings", toJson(publicSettings(settings))}}));
}

void JournalWriter::probe(std::string_view name, const ProbeInfo& info) {
  Json object = toJson(info);
  object["name"] = name;
  append(entry("probe", object));
}

void JournalWriter::plan(const std::vector<CaseResult>& cases) {
  std::string lines;
  for (const CaseResult& planned : cases) lines += entry("planned", wholeCase(planned));
  append(lines + entry("plan", {{"cases", cases.size()}}));
}

void JournalWriter::environment(Environment environment) {
  for (auto& [section, fields] : environment) redact(fields);
  append(entry("environment", toJson(environment)));
}

void JournalWriter::problem(const Problem& problem) {
  // Bad input is for the user's terminal alone, and its journal is not kept.
  const bool isPublic = problem.kind != Problem::Kind::kInput;
  append(entry("problem", {{"kind", static_cast<int>(problem.kind)},
                           {"message", isPublic ? redacted(problem.message) : problem.message},
                           {"advice", problem.advice}}));
}

void JournalWriter::heartbeat() { append(entry("heartbeat", true)); }

void JournalWriter::compiled(size_t done, size_t total) {
  append(entry("heartbeat", Json::array({done, total})));
}

void JournalWriter::watchesXids() { append(entry("xids", Json::array())); }

void JournalWriter::xid(uint64_t code) { append(entry("xids", Json::array({code}))); }

void JournalWriter::start(std::string_view id) { append(entry("start", id)); }

void JournalWriter::moment(const Fields& moment) { append(entry("moment", momentToJson(moment))); }

void JournalWriter::update(CaseResult result) {
  result.timeline.clear();
  append(entry("update", wholeCase(std::move(result))));
}

void JournalWriter::stage(Stage stage) { append(entry("stage", nameOf(stage))); }

void JournalWriter::hostWork(uint64_t mebibytes) { append(entry("host", mebibytes)); }

void JournalWriter::image(ImageInfo image) {
  redact(image);
  append(entry("image", toJson(image)));
}

void JournalWriter::defer() { append(entry("defer", true)); }

void JournalWriter::result(CaseResult result) {
  append(entry("result", wholeCase(std::move(result))));
}

void JournalWriter::sync() {
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) cannotWrite(path_);
}

void JournalWriter::append(std::string_view lines) {
  if (!file_.writeAll(lines)) cannotWrite(path_);
}

}  // namespace gb10
