gb10_self_tests(ssm gb10_conv)
