# Headers that most files include, compiled once. ci/first-run and CI use it. It is off
# elsewhere because it hides a missing include; ci/lint checks the files without it.
option(GB10_CTS_PRECOMPILE "Precompile common headers" $ENV{GB10_CTS_PRECOMPILE})

# GCC takes a precompiled header only under the same flags, so programs get -fPIC as libraries do.
function(gb10_header_set name)
  if(NOT GB10_CTS_PRECOMPILE)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 set "" "" "HEADERS;LIBRARIES;OPTIONS")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE gb10_options fmt::fmt ${set_LIBRARIES})
  target_compile_options(${name} PRIVATE ${set_OPTIONS})
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <filesystem> <functional> <map>
    <memory> <optional> <set> <span> <string> <vector> <fmt/core.h> ${set_HEADERS})
endfunction()

function(gb10_use_header_set target name)
  if(GB10_CTS_PRECOMPILE)
    target_compile_options(${target} PRIVATE -fPIC)
    target_precompile_headers(${target} REUSE_FROM ${name})
  endif()
endfunction()

gb10_header_set(gb10_common_headers)
