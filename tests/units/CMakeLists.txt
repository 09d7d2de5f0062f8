gb10_self_tests(units gb10_suites_common)

# defects/check.py builds this one where it runs. It is here for clang-tidy.
add_library(gb10_nvrtc_shim OBJECT EXCLUDE_FROM_ALL defects/nvrtc_shim.cpp)
target_link_libraries(gb10_nvrtc_shim PRIVATE gb10_options gb10_cuda_headers)
