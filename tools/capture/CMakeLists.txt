add_library(gb10_capture STATIC recorded_run.cpp)
target_link_libraries(gb10_capture PUBLIC gb10_recording gb10_toolchain)

find_path(GB10_CTS_CUPTI_INCLUDE_DIR cupti.h NO_CMAKE_FIND_ROOT_PATH NO_DEFAULT_PATH
          HINTS ${GB10_CTS_CUDA_INCLUDE_DIR} ${toolkit_folder}/extras/CUPTI/include)
if(NOT GB10_CTS_CUPTI_INCLUDE_DIR)
  message(WARNING "The toolkit has no cupti.h, so `gb10-cts capture` will not work.")
  return()
endif()

# These two are loaded into the user's program, whose C++ library may be older than this compiler's.
file(GLOB sources CONFIGURE_DEPENDS recorder/*.cpp)
add_library(gb10cts_recorder MODULE ${sources})
target_include_directories(gb10cts_recorder SYSTEM PRIVATE ${GB10_CTS_CUPTI_INCLUDE_DIR})
target_link_libraries(gb10cts_recorder PRIVATE gb10_probe gb10_recording)
target_link_options(gb10cts_recorder PRIVATE -static-libstdc++
                    LINKER:-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/recorder/exports.map)

add_library(gb10cts_nvrtc_watch MODULE nvrtc_watch/audit.cpp)
target_link_libraries(gb10cts_nvrtc_watch PRIVATE gb10_options gb10_cuda_headers ${CMAKE_DL_LIBS})
target_compile_options(gb10cts_nvrtc_watch PRIVATE -fno-exceptions)

set_target_properties(gb10cts_recorder gb10cts_nvrtc_watch PROPERTIES INSTALL_RPATH $ORIGIN
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gb10-cts)
add_dependencies(gb10_capture gb10cts_recorder gb10cts_nvrtc_watch)
install(TARGETS gb10cts_recorder gb10cts_nvrtc_watch DESTINATION lib/gb10-cts)
