#pragma once

#include <optional>

#include "support/files.h"

namespace gb10 {

/// The dynamic shared memory in the record that Triton keeps beside a kernel's cubin and PTX.
/// Nothing if there is no such record.
std::optional<uint64_t> tritonSharedBytesOf(const Path& image);

}  // namespace gb10
