#include "support/text_file.h"

#include <array>
#include <cstring>
#include <memory>

#include <fmt/core.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <zlib.h>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace gb10 {
namespace {

std::string readThroughZlib(const char* path, uint64_t maxBytes) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path, "rbe"), gzclose);
  if (!file) throw InputError(std::strerror(errno));
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (true) {
    const int count = gzread(file.get(), block.data(), block.size());
    // Asked after every read, since zlib 1.3.2 forgets a truncation at the next one.
    int status = Z_OK;
    const std::string_view message = gzerror(file.get(), &status);
    // zlib's message starts with the path.
    if (status != Z_OK) throw InputError(std::string(message.substr(message.rfind(": ") + 2)));
    if (count <= 0) return bytes;
    if (bytes.size() + count > maxBytes) {
      throw InputError(fmt::format("it is too large: the limit is {} bytes", maxBytes));
    }
    bytes.append(block.data(), count);
  }
}

std::string gzipped(std::string_view text) {
  constexpr int kWithGzipHeader = 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + kWithGzipHeader,
                   MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = asBytes(text).data();
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream.avail_out = packed.size();
  const int status = deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  if (status != Z_STREAM_END || stream.total_in != text.size())
    throw EnvironmentError("zlib could not pack the text");
  packed.resize(stream.total_out);
  return packed;
}

}  // namespace

std::string decodeText(ByteView bytes) {
  const llvm::ArrayRef<char> raw(asText(bytes).data(), bytes.size());
  std::string text;
  if (!llvm::hasUTF16ByteOrderMark(raw)) {
    text = asText(bytes);
  } else if (raw.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(raw, text)) {
    throw InputError("it is damaged UTF-16");
  }
  constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
  size_t kept = 0;
  for (size_t i = text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

std::string readTextFile(const std::filesystem::path& path, uint64_t maxBytes) {
  try {
    return decodeText(asBytes(readThroughZlib(path.c_str(), maxBytes)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

void writeTextFile(const std::filesystem::path& path, std::string_view text) {
  if (lowerCase(path.extension().string()) == ".gz")
    return writeFileAtomically(path, gzipped(text));
  writeFileAtomically(path, text);
}

}  // namespace gb10
