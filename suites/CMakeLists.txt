gb10_library(gb10_generator compiler/generator gb10_driver gb10_reference gb10_toolchain
             gb10_verdict)
gb10_library(gb10_suites_common common gb10_probe gb10_reference)
gb10_library(gb10_blame user/blame gb10_suites_common)

# An object library, since nothing refers to a probe: each adds itself when the program starts.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/suites/(common|compiler/generator|user/blame)/")
add_library(gb10_suites OBJECT ${sources})
target_link_libraries(gb10_suites PUBLIC
  gb10_blame gb10_conv gb10_generator gb10_golden gb10_probe gb10_probe_file gb10_suites_common)
gb10_header_set(gb10_suite_headers HEADERS <fixtures/probe/probe.h>
                LIBRARIES GTest::gtest gb10_cuda_headers nlohmann_json::nlohmann_json)
gb10_use_header_set(gb10_suites gb10_suite_headers)
