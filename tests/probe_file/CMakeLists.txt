gb10_self_tests(probe_file gb10_probe_file)
set_source_files_properties(bundle_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "GB10_CTS_COMPILER=\"${CMAKE_CXX_COMPILER}\";GB10_CTS_CUDA_INCLUDE_DIR=\"${GB10_CTS_CUDA_INCLUDE_DIR}\"")
