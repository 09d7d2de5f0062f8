#pragma once

#include <optional>

#include "kernels/poison.h"
#include "support/bytes.h"

namespace gb10 {

void fillWithPoison(std::span<uint8_t> bytes);

/// The index of the first byte that is no longer poison. The bytes start at `address`.
std::optional<size_t> findOverwritten(ByteView bytes, uint64_t address = 0);

/// Whether an element was never written. One byte is too few to tell.
bool isPoison(ByteView element);

}  // namespace gb10
