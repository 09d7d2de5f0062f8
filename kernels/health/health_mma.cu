// The prelude defines the instruction as `LoadedForm`.
#include "health_loads.cuh"

KERNEL __launch_bounds__(512)
    k_mma_load(LoadOutput output, const Operands<LoadedForm>* tile, const uint32_t* starts) {
  loadTensorCores(output, tile, starts);
}
