gb10_self_tests(warp gb10_reference)
