#include "tools/new_probe/draft.h"

#include <map>

namespace gb10::starter {
namespace {

constexpr int kElements = 1024;

}  // namespace

Draft scalarDraft(const std::string& name, std::string_view type, size_t count) {
  return {{"name", name},
          {"type", type},
          {"value", count == 1 ? Draft(0) : Draft(std::vector<int>(count))}};
}

Draft bufferDraft(const std::string& name, std::string_view type, bool isInput) {
  Draft buffer = {{"name", name}, {"type", type.empty() ? "u8" : type}, {"count", kElements}};
  if (isInput) buffer["fill"] = "random";
  return buffer;
}

Draft tensorMapDraft(const std::string& name) {
  return {{"name", name},
          {"type", "tensor_map"},
          {"dims", {32, kElements / 32}},
          {"box", {32, 8}},
          {"buffer", {{"name", name + "_data"}, {"type", "f32"}, {"fill", "random"}}}};
}

Draft bytesDraft(const std::string& name, size_t bytes) {
  if (bytes == 4) return scalarDraft(name, "u32");
  return bytes == 8 ? bufferDraft(name, "u8", false) : scalarDraft(name, "u8", bytes);
}

std::string_view typeNamed(std::string_view name) {
  // A plain char is unsigned on a GB10's host and signed on x86, with the same bits.
  static const std::map<std::string_view, std::string_view> kTypes = {{"bool", "bool"},
                                                                      {"char", "s8"},
                                                                      {"signed char", "s8"},
                                                                      {"unsigned char", "u8"},
                                                                      {"short", "s16"},
                                                                      {"unsigned short", "u16"},
                                                                      {"int", "s32"},
                                                                      {"unsigned int", "u32"},
                                                                      {"long", "s64"},
                                                                      {"unsigned long", "u64"},
                                                                      {"long long", "s64"},
                                                                      {"unsigned long long", "u64"},
                                                                      {"float", "f32"},
                                                                      {"double", "f64"},
                                                                      {"__half", "f16"},
                                                                      {"Half", "f16"},
                                                                      {"half_t", "f16"},
                                                                      {"__nv_bfloat16", "bf16"},
                                                                      {"BFloat16", "bf16"},
                                                                      {"bfloat16_t", "bf16"},
                                                                      {"__nv_fp8_e4m3", "e4m3"},
                                                                      {"__nv_fp8_e5m2", "e5m2"},
                                                                      // Triton's.
                                                                      {"i1", "bool"},
                                                                      {"i8", "s8"},
                                                                      {"i16", "s16"},
                                                                      {"i32", "s32"},
                                                                      {"i64", "s64"},
                                                                      {"f16", "f16"},
                                                                      {"bf16", "bf16"},
                                                                      {"f32", "f32"},
                                                                      {"f64", "f64"},
                                                                      {"f8E4M3FN", "e4m3"},
                                                                      {"f8E5M2", "e5m2"}};
  const auto found = kTypes.find(name.substr(name.rfind(':') + 1));
  return found != kTypes.end() ? found->second : "";
}

}  // namespace gb10::starter
