// All that the library's fatbin holds.
#include "kernels/ssm_conv/ssm_conv_serving.cu"
#include "kernels/ssm_conv/ssm_conv_tuned.cu"
