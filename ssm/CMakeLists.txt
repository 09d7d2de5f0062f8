# nvcc only makes a fatbin, so this needs no CUDA language support and works in a cross build.
# Machine code for Hopper and the 12.x family; the driver compiles the PTX for any other GPU.
set(kernels ${PROJECT_SOURCE_DIR}/kernels)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/library_kernels.cu)
file(GLOB conv_kernels CONFIGURE_DEPENDS ${kernels}/ssm_conv/*)
set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/library_kernels.fatbin)
add_custom_command(OUTPUT ${fatbin}
  COMMAND ${GB10_CTS_NVCC} -fatbin -std=c++17 -allow-unsupported-compiler -I${PROJECT_SOURCE_DIR}
          -I${kernels}
          $<$<BOOL:${GB10_CTS_WERROR}>:-Werror=all-warnings>
          -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=sm_120
          -gencode=arch=compute_80,code=compute_80 ${source} -o ${fatbin}
  DEPENDS ${source} ${conv_kernels} ${kernels}/common.cuh ${kernels}/poison.h
  COMMAND_EXPAND_LISTS VERBATIM)
set_source_files_properties(embedded_kernels.cpp PROPERTIES
  COMPILE_DEFINITIONS GB10_CTS_SSM_FATBIN="${fatbin}" OBJECT_DEPENDS ${fatbin})

# What the library shares with the suite, which compiles the same kernels at run time.
add_library(gb10_ssm_launches STATIC arguments.cpp launches.cpp serving_launches.cpp validation.cpp)
target_link_libraries(gb10_ssm_launches PUBLIC gb10_options gb10_cuda_headers)

add_library(gb10cts_ssm SHARED gb10cts_ssm.cpp embedded_kernels.cpp)
target_link_libraries(gb10cts_ssm PRIVATE gb10_ssm_launches gb10_cuda_headers Threads::Threads
                      ${CMAKE_DL_LIBS})
# The driver keeps pointing into the fatbin, so the library must stay loaded.
target_link_options(gb10cts_ssm PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
set_target_properties(gb10cts_ssm PROPERTIES SOVERSION 1 INSTALL_RPATH ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

install(TARGETS gb10cts_ssm LIBRARY DESTINATION lib)
install(FILES gb10cts_ssm.h DESTINATION include)
