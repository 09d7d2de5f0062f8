#include "tools/inspect/triton_cache.h"

#include <nlohmann/json.hpp>

namespace gb10 {

std::optional<uint64_t> tritonSharedBytesOf(const Path& image) {
  const Path record = Path(image).replace_extension(".json");
  std::error_code absent;
  if ((image.extension() != ".cubin" && image.extension() != ".ptx") ||
      !is_regular_file(record, absent))
    return std::nullopt;
  // Anybody's file may have this name, so what is not Triton's is no mistake.
  const nlohmann::json json =
      nlohmann::json::parse(readFile(record), nullptr, /*allow_exceptions=*/false);
  if (!json.contains("shared") || !json["shared"].is_number_unsigned()) return std::nullopt;
  return json["shared"].get<uint64_t>();
}

}  // namespace gb10
