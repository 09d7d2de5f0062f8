# A libcuda.so.1 for the self-tests alone. It lies outside bin/ and is never installed.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gb10_stand_in SHARED ${sources})
target_link_libraries(gb10_stand_in PRIVATE gb10_cubin gb10_golden gb10_suites_common)
target_link_options(gb10_stand_in PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(gb10_stand_in PRIVATE GB10_CTS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(gb10_stand_in PROPERTIES OUTPUT_NAME cuda VERSION 580.0.0 SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
if(GB10_CTS_CUPTI_INCLUDE_DIR)
  target_include_directories(gb10_stand_in SYSTEM PRIVATE ${GB10_CTS_CUPTI_INCLUDE_DIR})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
  file(CREATE_LINK libcuda.so.1 ${PROJECT_BINARY_DIR}/stand-in/libcupti.so.13 SYMBOLIC)
endif()

add_library(gb10_stand_in_nvml SHARED nvml/nvml.cpp)
target_link_libraries(gb10_stand_in_nvml PRIVATE gb10_stand_in gb10_options gb10_cuda_headers)
set_target_properties(gb10_stand_in_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)

# They are written against NVIDIA's own headers, which the product does without.
foreach(library IN ITEMS "cublasLt;13;cublasLt.h" "cufft;12;cufftXt.h" "cudart;13;cuda_runtime_api.h")
  list(POP_FRONT library name major header)
  if(NOT EXISTS ${GB10_CTS_CUDA_INCLUDE_DIR}/${header})
    continue()
  endif()
  add_library(gb10_stand_in_${name} SHARED libraries/${name}.cpp)
  target_link_libraries(gb10_stand_in_${name} PRIVATE gb10_stand_in gb10_reference gb10_cuda_headers)
  # NVIDIA's symbols have their library's name as their version.
  target_link_options(gb10_stand_in_${name} PRIVATE LINKER:--exclude-libs,ALL,--default-symver)
  set_target_properties(gb10_stand_in_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${major}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
  add_dependencies(gb10_stand_in_nvml gb10_stand_in_${name})
endforeach()
