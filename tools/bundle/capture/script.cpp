#include "tools/bundle/capture/script.h"

#include <cstring>
#include <fstream>
#include <utility>

#include <fmt/core.h>

#include "fixtures/probe/capture_layout.h"

namespace gb10 {
namespace {

using capture::kMostDataBytes;

// Past this the program is no longer small.
constexpr size_t kMostStatements = 3000;

template <class T>
T numberAt(const std::string& bytes, size_t offset = 0) {
  T number;
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

}  // namespace

Script::Script(Path folder) : folder_(std::move(folder)) {
  for (const char* const name :
       {capture::kData, capture::kObstacle, capture::kFailedCall, capture::kMismatch,
        capture::kOwnCheck, capture::kDescribedSteps}) {
    std::filesystem::remove_all(folder_ / name);
  }
  mark(capture::kSteps);
}

void Script::add(const std::string& statement) {
  if (!open_) return;
  if (++statements_ > kMostStatements) {
    giveUp(fmt::format("the case takes more than {} steps", kMostStatements));
  } else if (!(std::ofstream(folder_ / capture::kSteps, std::ios::app)
               << "  " << statement << std::endl)) {
    giveUp("its steps could not be written; check the space in TMPDIR");
  }
}

void Script::endAt(std::string_view error) {
  if (std::exchange(open_, false)) mark(capture::kFailedCall, error);
}

void Script::giveUp(std::string_view reason) {
  open_ = false;
  if (!std::exchange(givenUp_, true)) mark(capture::kObstacle, reason);
}

void Script::mark(const char* file, std::string_view text) const {
  writeFileAtomically(folder_ / file, text, Durability::kUnsynced);
}

std::string Script::newName(const std::string& kind) {
  return kind + std::to_string(nameCounts_[kind]++);
}

void Script::nameMemory(CUdeviceptr start, size_t bytes, const std::string& name) {
  memories_.push_back({start, bytes, name});
}

void Script::nameTensorMap(const CUtensorMap& map, const std::string& name) {
  tensorMaps_[std::string(reinterpret_cast<const char*>(&map), sizeof map)] = name;
}

std::string Script::handle(const void* handle) {
  if (handle == nullptr) return "nullptr";
  const auto found = handles_.find(handle);
  if (found != handles_.end()) return found->second;
  giveUp("the case uses a handle whose making was not captured");
  return {};
}

const Script::Memory* Script::memoryAt(CUdeviceptr address) const {
  for (auto memory = memories_.rbegin(); memory != memories_.rend(); ++memory) {
    if (address - memory->start <= memory->bytes) return &*memory;
  }
  return nullptr;
}

std::string Script::address(CUdeviceptr address) {
  if (address == 0) return "0";
  const Memory* const memory = memoryAt(address);
  if (memory == nullptr) {
    giveUp("the case uses memory whose allocation was not captured");
    return {};
  }
  const uint64_t offset = address - memory->start;
  return offset == 0 ? memory->name : fmt::format("{} + {}", memory->name, offset);
}

std::string Script::fileOf(const std::string& bytes, const std::string& role) {
  std::string& name = filesByHash_[role + sha256(asBytes(bytes))];
  if (name.empty()) {
    name = fmt::format("{}/{}.bin", capture::kData, newName(role));
    writeFileAtomically(folder_ / name, bytes, Durability::kUnsynced);
  }
  return fmt::format("file(\"{}\")", name);
}

std::string Script::data(ByteView given, const std::string& role) {
  if ((dataBytes_ += given.size()) > kMostDataBytes) {
    giveUp(fmt::format("the case has more than {} MiB of data", kMostDataBytes >> 20));
  }
  if (!open_) return {};
  std::string bytes(asText(given));
  std::string replacements;
  for (size_t at = 0; at + sizeof(CUdeviceptr) <= bytes.size(); at += sizeof(CUdeviceptr)) {
    const auto map = tensorMaps_.find(std::string_view{bytes}.substr(at, sizeof(CUtensorMap)));
    const bool isMap = map != tensorMaps_.end();
    const auto word = numberAt<CUdeviceptr>(bytes, at);
    if (!isMap && memoryAt(word) == nullptr) continue;
    const std::string name = isMap ? map->second : address(word);
    const size_t size = isMap ? sizeof(CUtensorMap) : sizeof word;
    if (size == bytes.size()) return fmt::format("value({})", name);
    replacements += fmt::format(".with({}, {})", at, name);
    bytes.replace(at, size, size, '\0');
    if (++statements_ > kMostStatements) break;
  }
  if (bytes.size() == 4) return fmt::format("value<uint32_t>({:#x})", numberAt<uint32_t>(bytes));
  if (bytes.size() == 8) return fmt::format("value<uint64_t>({:#x})", numberAt<uint64_t>(bytes));
  return fileOf(bytes, role) + replacements;
}

}  // namespace gb10
