gb10_self_tests(host gb10_probe gb10_golden)

add_library(gb10_fake_system SHARED fake_system.cpp)
target_link_libraries(gb10_fake_system PRIVATE gb10_options)
set_target_properties(gb10_fake_system PROPERTIES OUTPUT_NAME fake-system
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(host-tests gb10_fake_system)
