#include "tools/inspect/wheel.h"

#include <array>
#include <climits>
#include <fstream>

#include <fmt/core.h>
#include <minizip/unzip.h>

#include "support/error.h"

namespace gb10 {

bool looksLikeZip(ByteView bytes) { return asText(bytes).starts_with("PK\3\4"); }

Wheel::Wheel(const Path& file)
    : zip_(unzOpen64(file.c_str()), unzClose), packedBytes_(MappedFile(file).bytes().size()) {
  if (!zip_) throw InputError("a zip file that is truncated or damaged: it has no directory");
}

std::vector<Wheel::Member> Wheel::members() {
  std::vector<Member> found;
  uint64_t allBytes = 0;
  for (int status = unzGoToFirstFile(zip_.get()); status != UNZ_END_OF_LIST_OF_FILE;
       status = unzGoToNextFile(zip_.get())) {
    unz_file_info64 info{};
    unz64_file_pos place{};
    std::array<char, PATH_MAX> name{};
    if (status != UNZ_OK ||
        unzGetCurrentFileInfo64(zip_.get(), &info, name.data(), name.size() - 1, nullptr, 0,
                                nullptr, 0) != UNZ_OK ||
        unzGetFilePos64(zip_.get(), &place) != UNZ_OK) {
      throw InputError("a zip file whose directory is damaged");
    }
    if (found.size() == kMostMembers)
      throw InputError(fmt::format("past the limit of {} members", kMostMembers));
    allBytes += std::min<uint64_t>(info.uncompressed_size, kMostMemberBytes + 1);
    found.push_back(
        {name.data(), info.uncompressed_size, place.pos_in_zip_directory, place.num_of_file});
  }
  constexpr uint64_t kBytesOfAnyRatio = uint64_t{256} << 20;
  if (allBytes > std::max(kBytesOfAnyRatio, kMostRatio * packedBytes_))
    throw InputError(fmt::format("it unpacks to {} bytes from {}, past the limit of {} to 1",
                                 allBytes, packedBytes_, kMostRatio));
  return found;
}

std::shared_ptr<const MappedFile> Wheel::unpack(const Member& member,
                                                const std::function<bool(ByteView)>& isWanted) {
  const unz64_file_pos place{member.directoryOffset, member.number};
  if (unzGoToFilePos64(zip_.get(), &place) != UNZ_OK || unzOpenCurrentFile(zip_.get()) != UNZ_OK)
    throw InputError("it is damaged, or packed in another way than deflate");
  std::string block(size_t{1} << 12, '\0');
  const auto next = [&] {
    const int count = unzReadCurrentFile(zip_.get(), block.data(), block.size());
    if (count < 0) throw InputError("its packed data is damaged or encrypted");
    return std::string_view(block.data(), count);
  };
  const std::string start(next());
  if (!isWanted(asBytes(start))) return nullptr;
  if (member.bytes > kMostMemberBytes)
    throw InputError(fmt::format("past the limit of {} GiB for a member", kMostMemberBytes >> 30));

  // On the disk, since a GB10 hangs when its memory runs out. The mapping outlasts the name.
  const TemporaryFolder folder;
  const Path path = folder.path() / "member";
  std::ofstream out(path, std::ios::binary);
  out << start;
  block.resize(size_t{1} << 20);
  for (std::string_view piece; out && !(piece = next()).empty();) out << piece;
  if (!out.flush())
    throw EnvironmentError("there is no room to unpack a wheel. Set TMPDIR to a larger folder");
  if (unzCloseCurrentFile(zip_.get()) != UNZ_OK)
    throw InputError("it is damaged: its checksum is wrong");
  return std::make_shared<MappedFile>(path);
}

}  // namespace gb10
