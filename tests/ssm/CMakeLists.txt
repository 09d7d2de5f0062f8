add_library(host_convs MODULE host_convs.cpp host_state_convs.cpp)
target_link_libraries(host_convs PRIVATE gb10_options gb10_cuda_headers)

# The header must be C, and the example must keep to it.
add_library(ssm_example OBJECT ${PROJECT_SOURCE_DIR}/ssm/example.c)
target_include_directories(ssm_example PRIVATE ${PROJECT_SOURCE_DIR}/ssm)
target_link_libraries(ssm_example PRIVATE gb10_options gb10_cuda_headers)

gb10_self_tests(ssm gb10_bench gb10cts_ssm)
add_dependencies(ssm-tests host_convs ssm_example)
set_source_files_properties(bundle_test.cpp user_library_test.cpp user_struct_test.cpp PROPERTIES
  COMPILE_DEFINITIONS HOST_CONVS="$<TARGET_FILE:host_convs>")
set_property(SOURCE bundle_test.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  GB10_CTS_COMPILER="${CMAKE_CXX_COMPILER}" GB10_CTS_CUDA_INCLUDE_DIR="${GB10_CTS_CUDA_INCLUDE_DIR}")
