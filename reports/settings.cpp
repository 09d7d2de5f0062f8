#include "reports/settings.h"

#include "reports/redact.h"

namespace gb10 {
namespace {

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
