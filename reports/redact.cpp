#include "reports/redact.h"

namespace gb10 {
namespace {

void rewriteTexts(Fields& fields, std::string (*rewrite)(std::string)) {
  for (const auto& [name, value] : fields) {
    if (const auto* const text = value.as<std::string>()) fields.set(name, rewrite(*text));
  }
}

}  // namespace

std::string nameIn(std::string path) {
  path.erase(path.find_last_not_of('/') + 1);
  return redacted(path.substr(path.rfind('/') + 1));
}

std::string publicPath(const std::string& path) {
  // A path that has lost a private part would not work anyway.
  return path.starts_with('/') || redacted(path) != path ? nameIn(path) : path;
}

void redact(Fields& fields) { rewriteTexts(fields, redacted); }

void redact(CaseResult& result) {
  // Text from elsewhere lost its names before it became part of the reason.
  result.reason = withoutSecrets(std::move(result.reason));
  rewriteTexts(result.records, result.isUsers ? redacted : withoutSecrets);
  rewriteTexts(result.measurements, withoutSecrets);
  if (!result.isUsers) return;
  redact(result.params);
  result.launch = redacted(std::move(result.launch));
}

void redact(ImageInfo& image) {
  image.source = redacted(std::move(image.source));
  for (std::string& option : image.options) option = redactedOption(std::move(option));
}

}  // namespace gb10
