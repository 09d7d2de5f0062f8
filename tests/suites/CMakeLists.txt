gb10_self_tests(catalog gb10_suites)
