# A libcuda.so.1 for the self-tests alone. It lies outside bin/ and is never installed.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gb10_stand_in SHARED ${sources})
target_link_libraries(gb10_stand_in PRIVATE gb10_cubin gb10_golden gb10_suites_common)
target_link_options(gb10_stand_in PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(gb10_stand_in PRIVATE GB10_CTS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(gb10_stand_in PROPERTIES OUTPUT_NAME cuda VERSION 580.0.0 SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)

add_library(gb10_stand_in_nvml SHARED nvml/nvml.cpp)
target_link_libraries(gb10_stand_in_nvml PRIVATE gb10_stand_in gb10_options gb10_cuda_headers)
set_target_properties(gb10_stand_in_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
