#include "support/files.h"

#include <cstring>
#include <optional>

#include <fcntl.h>
#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/descriptor.h"
#include "support/error.h"

namespace gb10 {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannotWrite(const Path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot write {}: {}", path.string(), cause));
}

/// Opening such a name anew would start a redirected file afresh, even after >>.
std::optional<int> descriptorNamed(const Path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  int number = 0;
  const bool isNumbered = path.parent_path() == "/dev/fd" || path.parent_path() == "/proc/self/fd";
  if (isNumbered && !llvm::StringRef(path.filename().string()).getAsInteger(10, number))
    return number;
  return std::nullopt;
}

/// A file beside its destination, removed unless it is renamed over it.
class Replacement {
 public:
  explicit Replacement(const Path& path) : path_(path) {
    std::error_code error;
    if (path.empty()) cannotWrite("\"\"", "the name is empty");
    if (!path.has_filename() || fs::is_directory(path, error)) {
      cannotWrite(path, "it is a directory");
    }
    destination_ = fs::weakly_canonical(fs::absolute(path), error);
    if (!error) fs::create_directories(destination_.parent_path(), error);
    if (error) cannotWrite(path, error.message());

    llvm::SmallString<128> unique;
    llvm::sys::fs::createUniquePath(".gb10-cts-%%%%%%%%%%%%.tmp", unique, /*MakeAbsolute=*/false);
    temporary_ = destination_.parent_path() / unique.c_str();
    file_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    check(file_.isOpen());
    struct stat earlier {};
    if (stat(destination_.c_str(), &earlier) == 0) fchmod(file_.get(), earlier.st_mode & 0777);
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() { unlink(temporary_.c_str()); }

  void reserve(uint64_t bytes) const {
    if (bytes == 0) return;
    const int error = posix_fallocate(file_.get(), 0, static_cast<off_t>(bytes));
    if (error == ENOSPC || error == EDQUOT || error == EFBIG) {
      cannotWrite(path_, std::strerror(error));
    }
  }

  void commit(std::string_view contents, Durability durability) const {
    check(file_.writeAll(contents));
    if (durability == Durability::kSynced) check(fsync(file_.get()) == 0);
    check(rename(temporary_.c_str(), destination_.c_str()) == 0);
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) cannotWrite(path_, std::strerror(errno));
  }

  Path path_;
  Path destination_;
  Path temporary_;
  Descriptor file_;
};

}  // namespace

MappedFile::MappedFile(const Path& path, uint64_t maxBytes) {
  const auto fail = [&](std::string_view cause) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), cause));
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) fail(error.message());
  if (fs::is_directory(status)) fail("it is a directory");
  if (!fs::is_regular_file(status)) fail("it is not a regular file");
  const uint64_t size = fs::file_size(path, error);
  if (error) fail(error.message());
  if (size > maxBytes) fail(fmt::format("it has {} bytes, and the limit is {}", size, maxBytes));

  // Whatever their length, files in /proc report no size and those in /sys that of a page.
  constexpr uint64_t kLargestPageBytes = 64 << 10;
  auto buffer = size <= kLargestPageBytes
                    ? llvm::MemoryBuffer::getFileAsStream(path.string())
                    : llvm::MemoryBuffer::getFile(path.string(), /*IsText=*/false,
                                                  /*RequiresNullTerminator=*/false);
  if (!buffer) fail(buffer.getError().message());
  buffer_ = std::move(*buffer);
}

MappedFile::MappedFile(MappedFile&&) noexcept = default;
MappedFile::~MappedFile() = default;

ByteView MappedFile::bytes() const {
  return asBytes({buffer_->getBufferStart(), buffer_->getBufferSize()});
}

std::string readFile(const Path& path, uint64_t maxBytes) {
  return std::string(asText(MappedFile(path, maxBytes).bytes()));
}

std::string digestOfFile(const Path& path) {
  return fmt::format("{:016x}", stableHash(asText(MappedFile(path).bytes())));
}

std::string readFileIfAny(const Path& path) {
  try {
    return readFile(path);
  } catch (const InputError&) {
    return {};
  }
}

bool isStream(const Path& path) {
  std::error_code ignored;
  return descriptorNamed(path) || fs::is_other(fs::status(path, ignored));
}

bool isStandardOutput(const Path& path) {
  std::error_code absent;
  return descriptorNamed(path) == STDOUT_FILENO || fs::equivalent(path, "/dev/stdout", absent);
}

void requireOtherFile(const Path& output, const Path& input) {
  std::error_code absent;
  if (!isStream(output) && fs::equivalent(output, input == "-" ? "/dev/stdin" : input, absent)) {
    throw InputError(
        fmt::format("{} is an input; name another file for the output", output.string()));
  }
}

void writeFileAtomically(const Path& path, std::string_view contents, Durability durability) {
  if (isStream(path)) {
    const std::optional<int> inherited = descriptorNamed(path);
    const Descriptor stream(inherited ? dup(*inherited) : open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream.isOpen() || !stream.writeAll(contents)) cannotWrite(path, std::strerror(errno));
    return;
  }
  Replacement(path).commit(contents, durability);
}

void requireWritable(const Path& path, uint64_t bytes) {
  if (!isStream(path)) Replacement(path).reserve(bytes);
}

bool isAbandonedTemporary(const Path& path) {
  return path.filename().string().starts_with(".gb10-cts-") && path.extension() == ".tmp";
}

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> made;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("gb10-cts", made)) {
    throw EnvironmentError(fmt::format("cannot make a temporary folder: {}", error.message()),
                           "Check TMPDIR");
  }
  path_ = made.c_str();
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

bool runsInContainer() {
  return access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0;
}

void requireTemporarySpace() {
  constexpr uint64_t kBytes = 1 << 20;
  const TemporaryFolder folder;
  try {
    requireWritable(folder.path() / "space", kBytes);
  } catch (const InputError&) {
    throw EnvironmentError("the temporary folder is full", "Free some space, or set TMPDIR");
  }
}

Path programFolder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

Path dataFolder() { return programFolder().parent_path() / "share" / "gb10-cts"; }

}  // namespace gb10
