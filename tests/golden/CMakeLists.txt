gb10_self_tests(toolchain gb10_golden)
set_source_files_properties(devices_test.cpp PROPERTIES
  COMPILE_DEFINITIONS GB10_CTS_CUDA_HEADER="${GB10_CTS_CUDA_INCLUDE_DIR}/cuda.h")
