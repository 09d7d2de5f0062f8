set(GB10_CTS_VECTORS_DIR "$ENV{GB10_CTS_VECTORS_DIR}" CACHE PATH
    "Recorded tensor-core results to test the CPU model against (docs/tensor-cores.md)")
set(GB10_CTS_CUTLASS_DIR "$ENV{GB10_CTS_CUTLASS_DIR}" CACHE PATH
    "CUTLASS's include folder, to test the fragment layouts against")

gb10_self_tests(mma gb10_reference gb10_verdict)
set_source_files_properties(vectors_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "GB10_CTS_VECTORS_DIR=\"${GB10_CTS_VECTORS_DIR}\"")

if(GB10_CTS_CUTLASS_DIR)
  if(NOT EXISTS ${GB10_CTS_CUTLASS_DIR}/cute/atom/mma_traits_sm120.hpp)
    message(FATAL_ERROR "GB10_CTS_CUTLASS_DIR (${GB10_CTS_CUTLASS_DIR}) has no "
      "cute/atom/mma_traits_sm120.hpp. Name the include folder of CUTLASS 4 or later.")
  endif()
  set_source_files_properties(cute_test.cpp PROPERTIES COMPILE_DEFINITIONS GB10_CTS_HAS_CUTE)
  target_include_directories(mma-tests SYSTEM PRIVATE ${GB10_CTS_CUTLASS_DIR}
    ${GB10_CTS_CUDA_INCLUDE_DIR} ${GB10_CTS_CUDA_INCLUDE_DIR}/cccl)
endif()
