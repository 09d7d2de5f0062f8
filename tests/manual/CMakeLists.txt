gb10_self_tests(manual)
