gb10_self_tests(cubin gb10_cubin gb10_golden gb10_toolchain)
add_dependencies(cubin-tests gb10_stand_in)
target_sources(cubin-tests PRIVATE workbench.cpp)

# ci/fuzz builds these with clang. The target gives clang-tidy their compiler flags.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(gb10_fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
target_link_libraries(gb10_fuzzers PRIVATE gb10_cubin)
