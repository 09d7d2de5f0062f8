option(GB10_CTS_SELF_TESTS "Build the tests of the harness itself" ON)
# On in CI alone, so that a newer compiler's warning does not stop a user's build.
option(GB10_CTS_WERROR "Treat compiler warnings as errors" $ENV{GB10_CTS_WERROR})
# Ubuntu 24.04's compiler does this unasked. CI does it everywhere, to meet what a Spark's will.
option(GB10_CTS_FORTIFY "Build with _FORTIFY_SOURCE=3" $ENV{GB10_CTS_FORTIFY})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/gb10-cts")

# Compiler settings of every host target.
add_library(gb10_options INTERFACE)
target_include_directories(gb10_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(gb10_options INTERFACE
  # GCC fuses multiply and add on aarch64 by default, which would change the CPU references.
  -ffp-contract=off
  # A failure names its probe's file as the repository does.
  -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
  -Wall -Wextra -Wshadow
  # Designated initialisers leave most fields at their defaults on purpose.
  -Wno-missing-field-initializers
  $<$<BOOL:${GB10_CTS_WERROR}>:-Werror>)
if(GB10_CTS_FORTIFY)
  target_compile_options(gb10_options INTERFACE -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # It fires on any call that takes a temporary and gives a reference, whatever that refers to.
  target_compile_options(gb10_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()
target_link_options(gb10_options INTERFACE LINKER:--as-needed LINKER:--gc-sections)

# A library of every source file in a folder and below it, so that a new file needs no edit here.
function(gb10_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC gb10_options ${ARGN})
  gb10_use_header_set(${name} gb10_common_headers)
endfunction()
