# ci/fuzz builds these with clang. The target gives clang-tidy their compiler flags.
file(GLOB fuzzers CONFIGURE_DEPENDS *.cpp)
add_library(gb10_fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
target_link_libraries(gb10_fuzzers PRIVATE gb10_cubin)
