# Only the toolkit's headers and nvcc are needed here. The driver and NVRTC are opened at run time.
# Conda has them under targets/ alone, where NVIDIA's name for an Arm server is sbsa.
string(REPLACE aarch64 sbsa toolkit_target ${CMAKE_SYSTEM_PROCESSOR}-linux)
find_path(GB10_CTS_CUDA_INCLUDE_DIR nvrtc.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
  PATH_SUFFIXES include targets/${toolkit_target}/include NO_CMAKE_FIND_ROOT_PATH)
if(NOT GB10_CTS_CUDA_INCLUDE_DIR)
  message(FATAL_ERROR "The CUDA Toolkit was not found. Install version 13 or later from "
    "https://developer.nvidia.com/cuda-downloads, or set CUDA_HOME to its folder.")
endif()
file(STRINGS ${GB10_CTS_CUDA_INCLUDE_DIR}/cuda.h cuda_version REGEX "^#define CUDA_VERSION ")
string(REGEX MATCH "[0-9]+" cuda_version "${cuda_version}")
if(cuda_version LESS 13000)
  message(FATAL_ERROR "The CUDA Toolkit at ${GB10_CTS_CUDA_INCLUDE_DIR} is too old "
    "(CUDA_VERSION ${cuda_version}). Set CUDA_HOME to version 13 or later.")
endif()
add_library(gb10_cuda_headers INTERFACE)
target_include_directories(gb10_cuda_headers SYSTEM INTERFACE ${GB10_CTS_CUDA_INCLUDE_DIR})

# Conda's link to nvcc under targets/ will not do: started by it, nvcc finds no headers.
string(REGEX REPLACE "(/targets/[^/]+)?/include/?$" "" toolkit_folder ${GB10_CTS_CUDA_INCLUDE_DIR})
find_program(GB10_CTS_NVCC nvcc
  HINTS ${toolkit_folder} ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
  PATH_SUFFIXES bin NO_CMAKE_FIND_ROOT_PATH)
if(NOT GB10_CTS_NVCC)
  message(FATAL_ERROR "nvcc was not found. Install the CUDA Toolkit's compiler, or set CUDA_HOME.")
endif()
