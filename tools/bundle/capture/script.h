#pragma once

#include <map>
#include <string>
#include <vector>

#include <cuda.h>

#include "support/bytes.h"
#include "support/files.h"

namespace gb10 {

/// Writes the statements of a standalone program, and the data files that they name. It gives a
/// variable to each handle and address, since those differ when the program runs.
class Script {
 public:
  /// Starts anew if the folder holds an earlier attempt.
  explicit Script(Path folder);

  /// False once a call has failed or the script has been given up.
  bool isOpen() const { return open_; }
  void add(const std::string& statement);
  /// The program stops where the case did.
  void endAt(std::string_view error);
  /// Says why the program cannot do what the case does. The first reason stands.
  void giveUp(std::string_view reason);
  void mark(const char* file, std::string_view text = {}) const;

  /// "kernel0", then "kernel1".
  std::string newName(const std::string& kind);
  void nameHandle(const void* handle, const std::string& name) { handles_[handle] = name; }
  void nameMemory(CUdeviceptr start, size_t bytes, const std::string& name);
  void nameTensorMap(const CUtensorMap& map, const std::string& name);

  /// These give C++ expressions, and give the script up for what has no name.
  std::string handle(const void* handle);
  std::string address(CUdeviceptr address);
  /// The bytes, with the addresses and tensor maps in them replaced. `role` names their file.
  std::string data(ByteView bytes, const std::string& role);

 private:
  struct Memory {
    CUdeviceptr start;
    size_t bytes;
    std::string name;
  };

  const Memory* memoryAt(CUdeviceptr address) const;
  std::string fileOf(const std::string& bytes, const std::string& role);

  Path folder_;
  bool open_ = true;
  bool givenUp_ = false;
  size_t statements_ = 0;
  uint64_t dataBytes_ = 0;
  std::map<std::string, size_t> nameCounts_;
  std::map<const void*, std::string> handles_;
  /// A later entry may lie inside an earlier one, and is preferred.
  std::vector<Memory> memories_;
  std::map<std::string, std::string, std::less<>> tensorMaps_;
  std::map<std::string, std::string> filesByHash_;
};

}  // namespace gb10
