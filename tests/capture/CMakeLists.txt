gb10_self_tests(capture gb10_recording)
add_executable(captured-program program.cpp)
target_link_libraries(captured-program PRIVATE gb10_driver gb10_toolchain)
add_dependencies(capture-tests captured-program)
