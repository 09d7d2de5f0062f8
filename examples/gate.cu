struct Activation {
  bool isSilu;
  float scale;
};

struct GateParams {
  int count;
  Activation activation;
  const float* x;
  const float* bias;  // May be null.
  float* y;
};

__global__ void gate(GateParams params) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= params.count) return;
  const float sum = params.x[i] + (params.bias != nullptr ? params.bias[i] : 0);
  const float activated = params.activation.isSilu ? sum / (1 + expf(-sum)) : tanhf(sum);
  params.y[i] = params.activation.scale * activated;
}
