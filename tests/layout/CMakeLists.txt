gb10_self_tests(layout)
