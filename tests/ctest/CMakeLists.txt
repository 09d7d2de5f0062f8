gb10_self_tests(harness)
