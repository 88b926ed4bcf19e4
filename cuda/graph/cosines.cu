// A warp scores a row.
#include "core/graph/traversal.h"
#include "cuda/runtime/launch.cuh"

namespace ck::cuda {
namespace {

static_assert(Cosines::kLanes == kWarp);

__global__ void cosine_kernel(Items items, Cosines work) {
  if (items.mine() >= items.end) return;
  const Index which = items.mine() / kWarp, lane = threadIdx.x % kWarp;
  const Index row = work.rows[which] * work.row_stride;
  double dot = 0, squares = 0;
  for (Index col = lane; col < work.dim; col += kWarp) {
    const double value = element<float>(work.matrix, work.dtype, row + col * work.col_stride);
    dot += value * work.query[col];
    squares += value * value;
  }
  for (unsigned gap = kWarp / 2; gap > 0; gap /= 2) {
    dot += __shfl_down_sync(kAllLanes, dot, gap);
    squares += __shfl_down_sync(kAllLanes, squares, gap);
  }
  if (lane == 0) work.out[which] = work.score(dot, squares);
}

}  // namespace

void CudaGpu::cosines(const Cosines& work) {
  const Scope scope(ordinal);
  launch_items(*this, "score nodes", work.count * kWarp, pieces(work.dim, kWarp), cosine_kernel,
               work);
}

}  // namespace ck::cuda
