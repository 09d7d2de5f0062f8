gb10_self_tests(filing)
