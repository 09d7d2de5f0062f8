gb10_self_tests(harness gb10_verdict)
