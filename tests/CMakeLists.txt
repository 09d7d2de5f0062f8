include(GoogleTest)

gb10_library(gb10_test_common common gb10_reports gb10_toolchain GTest::gmock)
set_source_files_properties(common/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS
  "GB10_CTS_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";GB10_CTS_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

gb10_header_set(gb10_test_headers HEADERS <gmock/gmock.h> LIBRARIES GTest::gmock OPTIONS -O0)

# gb10_self_tests(<area> <library>...) builds the current folder's *_test.cpp into the program
# <folder>-tests, whose tests are the CTest entries self.<area>.*. Scripts rely on those names, so
# folders may share an area.
function(gb10_self_tests area)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(program ${folder}-tests)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${program} ${sources})
  target_link_libraries(${program} PRIVATE gb10_test_common ${ARGN})
  # The tests spend their time in the libraries; unoptimised, they build in half the time.
  target_compile_options(${program} PRIVATE -O0)
  gb10_use_header_set(${program} gb10_test_headers)
  add_dependencies(${program} gb10-cts gb10_stand_in gb10_stand_in_nvml)
  gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120
    NO_PRETTY_VALUES TEST_PREFIX self.${area}. PROPERTIES LABELS self TIMEOUT 1800)
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt reference/*/CMakeLists.txt)
foreach(area IN LISTS areas)
  cmake_path(GET area PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
