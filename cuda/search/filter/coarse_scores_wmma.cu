// Coarse scores on sm_70 and sm_75.
#include "cuda/search/filter/wmma.cuh"

namespace ck::cuda {
namespace {

using namespace block_product;

// Two lanes share a query. Each starts at a row of its own, which spreads them over the banks.
template <class T>
__global__ void __launch_bounds__(kBlockThreads, 2) coarse_wmma_kernel(const CoarsePass pass) {
  const unsigned lane = threadIdx.x % kWarp, line = lane % kFragment;
  const auto take = [&](unsigned first_query, size_t first_row, const float* products) {
    const float scale = pass.scale(first_query + line), offset = pass.offset(first_row + lane);
    float best = -INFINITY;
#pragma unroll
    for (unsigned i = 0; i < kFragment; ++i) {
      const unsigned row = lane ^ i;
      best = fmaxf(
          best, fmaf(products[line * kSpan + row], scale, __shfl_xor_sync(kAllLanes, offset, i)));
    }
    best = fmaxf(best, __shfl_xor_sync(kAllLanes, best, kFragment));
    if (lane == line) pass.write(first_query + line, first_row / kSpan, best);
  };
  multiply<T>({pass.queries.data, pass.queries.count, pass.queries.width}, pass.rows,
              pass.row_scale, take);
}

}  // namespace

void launch_coarse_wmma(const CoarsePass& pass, CudaGpu& gpu) {
  const auto kernel = pass.rows.format.dtype == DType::float16 ? coarse_wmma_kernel<Half>
                                                               : coarse_wmma_kernel<float>;
  kernel<<<blocks(pass.queries.count, pass.rows.rows), kBlockThreads, 0, gpu.stream()>>>(pass);
  check(cudaGetLastError(), "launch the tensor-core kernel");
}

}  // namespace ck::cuda
