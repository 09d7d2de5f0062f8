gb10_self_tests(cubin)
