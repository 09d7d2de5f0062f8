find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(CLI11 REQUIRED)
find_package(GTest 1.12 REQUIRED)

# Only the toolkit's headers are needed here. The driver and NVRTC are opened at run time.
find_path(GB10_CTS_CUDA_INCLUDE_DIR nvrtc.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
  PATH_SUFFIXES include NO_CMAKE_FIND_ROOT_PATH)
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

# No version is asked for: LLVM's package accepts only its own major and minor number.
find_package(LLVM CONFIG REQUIRED)
if(LLVM_VERSION_MAJOR LESS 14)
  message(FATAL_ERROR "LLVM 14 or later is needed; ${LLVM_DIR} has ${LLVM_PACKAGE_VERSION}.")
endif()
add_library(gb10_llvm_support INTERFACE)
target_include_directories(gb10_llvm_support SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(gb10_llvm_support INTERFACE LLVMSupport)

# Static, so that an installed tree runs on a machine without them.
find_library(GB10_CTS_ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)
find_library(GB10_CTS_LZ4_LIBRARY NAMES liblz4.a lz4 REQUIRED)
find_library(GB10_CTS_MINIZIP_LIBRARY NAMES libminizip.a minizip REQUIRED)
