# For ci/check-aarch64 alone: a libnvrtc.so.13 that passes its work to the build machine's.
add_library(gb10_nvrtc_bridge SHARED EXCLUDE_FROM_ALL library.cpp)
target_link_libraries(gb10_nvrtc_bridge PRIVATE gb10_support gb10_cuda_headers)
target_link_options(gb10_nvrtc_bridge PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(gb10_nvrtc_bridge PRIVATE
  GB10_CTS_NVRTC_HOST="${PROJECT_BINARY_DIR}/bridge/nvrtc-host")
set_target_properties(gb10_nvrtc_bridge PROPERTIES OUTPUT_NAME nvrtc SOVERSION 13
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bridge)

# The script builds this one for the build machine. It is here for clang-tidy.
add_library(gb10_nvrtc_host OBJECT EXCLUDE_FROM_ALL host.cpp)
target_link_libraries(gb10_nvrtc_host PRIVATE gb10_options gb10_cuda_headers)
