# The toolkit's host conversions and LLVM's APFloat are second opinions on the models.
gb10_self_tests(convert gb10_reference gb10_verdict gb10_cuda_headers gb10_llvm_support)
