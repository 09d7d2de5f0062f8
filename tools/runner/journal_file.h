#pragma once

#include "support/descriptor.h"
#include "support/files.h"

namespace gb10 {

/// The journal of a report, which no other run may use. If it is empty at the end, it is removed.
/// Throws InputError if it cannot be written.
class JournalFile {
 public:
  explicit JournalFile(Path path);
  JournalFile(const JournalFile&) = delete;
  JournalFile& operator=(const JournalFile&) = delete;
  ~JournalFile();

  /// <report>.journal.
  static Path beside(Path report) { return report += ".journal"; }

  const Path& path() const { return path_; }
  bool isEmpty() const;
  void replace(std::string_view text) const;

 private:
  [[noreturn]] void fail(std::string_view cause) const;

  Path path_;
  Descriptor file_;
};

}  // namespace gb10
