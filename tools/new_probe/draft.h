// The arguments of a first probe file, with their names and types and placeholders for the rest.
#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "fixtures/cubin/cubin.h"
#include "fixtures/toolchain/triton_record.h"

namespace gb10::starter {

using Draft = nlohmann::ordered_json;

Draft scalarDraft(const std::string& name, std::string_view type, size_t count = 1);
/// An input has a fill. An output has no "expect", so the file cannot pass until it is given one.
Draft bufferDraft(const std::string& name, std::string_view type, bool isInput);
Draft tensorMapDraft(const std::string& name);
/// For a parameter of which only the size is known.
Draft bytesDraft(const std::string& name, size_t bytes);

/// The probe file's type for one that CUDA's headers or C++ name, such as "__half". Else empty.
std::string_view typeNamed(std::string_view name);

/// From a cubin that was built with -G. Nothing if it does not describe the kernel.
std::optional<Draft> argumentsFromDebugInformation(ByteView cubin, const KernelInfo& kernel);
/// Without the arguments that Triton hides.
std::optional<Draft> argumentsFromTriton(const TritonRecord& triton, size_t count);
/// From the types in a C++ symbol, and else from the sizes of the first `count` parameters.
Draft argumentsFromSymbol(const KernelInfo& kernel, size_t count);

}  // namespace gb10::starter
