#include "health_loads.cuh"

KERNEL __launch_bounds__(1024) k_fp32_load(LoadOutput output, uint32_t salt) {
  loadFp32<kFullTurnChains>(output, salt);
}
