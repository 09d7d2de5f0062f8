gb10_self_tests(cubin gb10_cubin gb10_golden)
add_dependencies(cubin-tests gb10_stand_in)
target_sources(cubin-tests PRIVATE workbench.cpp)
cmake_path(GET GB10_CTS_CUDA_INCLUDE_DIR PARENT_PATH toolkit)
set_source_files_properties(workbench.cpp PROPERTIES
  COMPILE_DEFINITIONS "GB10_CTS_TOOLKIT_DIR=\"${toolkit}\"")

# ci/fuzz builds these with clang. The target gives clang-tidy their compiler flags.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(gb10_fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
target_link_libraries(gb10_fuzzers PRIVATE gb10_cubin)
