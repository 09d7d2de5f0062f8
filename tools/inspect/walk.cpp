#include "tools/inspect/walk.h"

#include <deque>

#include <sys/stat.h>

namespace gb10 {

namespace fs = std::filesystem;

bool isSurelyNoGpuCode(std::string_view name) {
  static const std::set<std::string_view> kEndings = {
      "py",  "pyc",  "pyi", "pyx", "pxd",   "h",    "hpp",         "cuh", "inl",
      "c",   "cc",   "cpp", "cu",  "cmake", "json", "yaml",        "txt", "md",
      "rst", "html", "js",  "css", "png",   "npy",  "safetensors", "gguf"};
  const size_t dot = name.rfind('.');
  return dot != name.npos && kEndings.contains(name.substr(dot + 1));
}

bool Walk::isNew(const Path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) != 0 || seen_.emplace(status.st_dev, status.st_ino).second;
}

std::vector<Path> Walk::filesUnder(const Path& root) {
  for (Path above = fs::canonical(root); above.has_relative_path();)
    isNew(above = above.parent_path());
  std::vector<Path> files;
  // Links wait until last, so that a file is shown under its own name.
  std::deque<fs::directory_entry> waiting = {fs::directory_entry(root)};
  while (!waiting.empty()) {
    const fs::directory_entry next = std::move(waiting.front());
    waiting.pop_front();
    std::error_code error;
    if (next.is_regular_file(error) && isNew(next)) files.push_back(next);
    if (!next.is_directory(error) || (!isNew(next) && next.path() != root)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(next, error)) {
      std::error_code dangling;
      if (isSurelyNoGpuCode(entry.path().native()) && !entry.is_directory(dangling)) continue;
      waiting.insert(entry.is_symlink(dangling) ? waiting.end() : waiting.begin(), entry);
    }
    if (error) unreadable.emplace_back(next.path(), error.message());
  }
  return files;
}

}  // namespace gb10
