cmake_minimum_required(VERSION 3.25)
# C is enabled because LLVM's package configuration runs C compile checks.
project(gb10-cts VERSION 0.3.0 LANGUAGES C CXX
        DESCRIPTION "Hardware conformance suite for the NVIDIA GB10")

include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Precompile.cmake)

enable_testing()
add_subdirectory(support)
add_subdirectory(ssm)
# build/reports/ is where CTest puts its report.
add_subdirectory(reports reports-library)
add_subdirectory(fixtures)
add_subdirectory(suites)
add_subdirectory(tools)
include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(GB10_CTS_SELF_TESTS)
  add_subdirectory(tests)
endif()
