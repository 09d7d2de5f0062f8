// Each block fetches one tile through a tensor map, and writes it out in row order.
#include <cuda/barrier>
#include <cuda/ptx>

// As CUtensorMap, whose header is for host code too.
struct alignas(128) TensorMap {
  unsigned long long opaque[16];
};

constexpr int kColumns = 32;
constexpr int kRows = 8;

extern "C" __global__ void __launch_bounds__(kColumns* kRows)
    tiles(const __grid_constant__ TensorMap map, float* out) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ alignas(1024) float tile[kRows][kColumns];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Barrier arrival;
  const bool leads = threadIdx.x == 0 && threadIdx.y == 0;
  if (leads) {
    init(&arrival, kColumns * kRows);
    cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
  }
  __syncthreads();

  const int corner[] = {static_cast<int>(blockIdx.x) * kColumns,
                        static_cast<int>(blockIdx.y) * kRows};
  if (leads) {
    cuda::device::barrier_expect_tx(arrival, sizeof tile);
    cuda::ptx::cp_async_bulk_tensor(cuda::ptx::space_shared, cuda::ptx::space_global, tile, &map,
                                    corner, cuda::device::barrier_native_handle(arrival));
  }
  arrival.arrive_and_wait();

  // The swizzle of 128 bytes moves each group of four floats by the number of its row.
  const float value = tile[threadIdx.y][threadIdx.x ^ threadIdx.y * 4];
  out[(corner[1] + threadIdx.y) * gridDim.x * kColumns + corner[0] + threadIdx.x] = value;
}
