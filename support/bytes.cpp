#include "support/bytes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>
#include <llvm/Support/xxhash.h>

namespace gb10 {

std::string sha256(ByteView bytes) {
  return llvm::toHex(llvm::SHA256::hash({bytes.data(), bytes.size()}), /*LowerCase=*/true);
}

uint64_t stableHash(std::string_view text) {
  return llvm::xxHash64(llvm::StringRef(text.data(), text.size()));
}

}  // namespace gb10
