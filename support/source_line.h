#pragma once

namespace gb10 {

/// As a default argument, the caller's place. Clang 14 lacks std::source_location.
struct SourceLine {
  static SourceLine here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }

  /// Null for no place.
  const char* file = nullptr;
  int line = 0;
};

}  // namespace gb10
