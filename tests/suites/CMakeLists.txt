gb10_self_tests(catalog gb10_suites)
add_dependencies(suites-tests gb10_fake_system)
