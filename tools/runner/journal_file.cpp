#include "tools/runner/journal_file.h"

#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "support/error.h"

namespace gb10 {
namespace {

struct stat statusOf(const Descriptor& file) {
  struct stat found {};
  fstat(file.get(), &found);
  return found;
}

}  // namespace

JournalFile::JournalFile(Path path) : path_(std::move(path)) {
  do {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!file_.isOpen()) fail(std::strerror(errno));
    if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      fail("another run is using it. Give this one another --report");
    }
  } while (statusOf(file_).st_nlink == 0);
}

JournalFile::~JournalFile() {
  if (isEmpty()) unlink(path_.c_str());
}

bool JournalFile::isEmpty() const { return statusOf(file_).st_size == 0; }

void JournalFile::replace(std::string_view text) const {
  if (ftruncate(file_.get(), 0) != 0 || !file_.writeAll(text)) fail(std::strerror(errno));
}

void JournalFile::fail(std::string_view cause) const {
  throw InputError(fmt::format("cannot write {}: {}", path_.string(), cause));
}

}  // namespace gb10
