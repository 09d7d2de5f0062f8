#include "reports/settings.h"

#include "reports/redact.h"

namespace gb10 {
namespace {

std::string nameIn(std::string path) {
  path.erase(path.find_last_not_of('/') + 1);
  return redacted(path.substr(path.rfind('/') + 1));
}

/// A path that has lost a private part would not work anyway.
std::string publicPath(const std::string& path) {
  return path.starts_with('/') || redacted(path) != path ? nameIn(path) : path;
}

template <class Change>
RunSettings withPaths(RunSettings settings, Change change) {
  for (std::string* const path : {&settings.ptxas, &settings.ssmLibrary}) *path = change(*path);
  for (std::string& path : settings.probes) path = change(path);
  settings.knownIssues = nameIn(settings.knownIssues);
  return settings;
}

}  // namespace

RunSettings publicSettings(RunSettings settings) {
  return withPaths(std::move(settings), publicPath);
}

RunSettings withoutFolders(RunSettings settings) { return withPaths(std::move(settings), nameIn); }

}  // namespace gb10
