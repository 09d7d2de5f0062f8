gb10_self_tests(harness gb10_toolchain)
add_dependencies(runner-tests inspect-tests)
