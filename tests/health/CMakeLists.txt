gb10_self_tests(health gb10_verdict)
