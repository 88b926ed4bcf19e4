// Cosines of float16 rows. Their products are exact on tensor cores, so they are scaled afterwards.
#include "cuda/search/filter/wmma.cuh"
#include "cuda/search/norms.cuh"
#include "cuda/search/row_store.cuh"

namespace ck::cuda {
namespace {

using namespace block_product;

struct Measured {
  StoredRows rows;
  const float* squares;

  __device__ float scale(size_t row) const {
    return row < rows.rows && squares[row] > 0 ? 1 / sqrtf(squares[row]) : 0;
  }
};

__global__ void __launch_bounds__(kBlockThreads, 2)
    half_cosine_kernel(Measured queries, Measured vectors, float* out) {
  const unsigned lane = threadIdx.x % kWarp;
  const auto take = [&](unsigned first_query, size_t first_row, const float* products) {
    const float query_scale = queries.scale(first_query + lane % kFragment);
    const float row_scale = vectors.scale(first_row + lane);
    for (unsigned i = 0; i < kFragment && first_query + i < queries.rows.rows; ++i) {
      const float scale = __shfl_sync(kAllLanes, query_scale, i) * row_scale;
      if (first_row + lane >= vectors.rows.rows) continue;
      out[(first_query + i) * vectors.rows.rows + first_row + lane] =
          products[i * kSpan + lane] * scale;
    }
  };
  multiply<Half>(
      {static_cast<const Half*>(queries.rows.data), queries.rows.rows, queries.rows.format.width},
      vectors.rows, 1, take);
}

Measured upload(SearchWorkspace& workspace, Matrix<const Half> rows, Scratch room,
                Scratch squares_room) {
  Half* const data = workspace.scratch<Half>(room, rows.rows * rows.cols);
  float* const squares = workspace.scratch<float>(squares_room, rows.rows);
  workspace.copy(data, rows.data, rows.rows * rows.cols);
  const StoredRows stored{data, rows.rows, {rows.cols, DType::float16}};
  launch_squares(workspace.gpu(), stored, squares, nullptr);
  return {stored, squares};
}

}  // namespace

void CudaGpu::half_cosines(Matrix<const Half> queries, Matrix<const Half> vectors,
                           Matrix<float> out) {
  SearchWorkspace workspace(ordinal);
  const Measured left = upload(workspace, queries, Scratch::queries, Scratch::lengths);
  const Measured right = upload(workspace, vectors, Scratch::tables, Scratch::candidates);
  const Tiling tiling(vectors.cols);
  const size_t group = tiling.group(vectors.rows);
  for (size_t q = 0; q < queries.rows; q += group) {
    const Measured some{left.rows.slice(q, group), left.squares + q};
    const size_t chunk = tiling.chunk(some.rows.rows, vectors.rows);
    float* const scores = workspace.scratch<float>(Scratch::scores, some.rows.rows * chunk);
    for (size_t first = 0; first < vectors.rows; first += chunk) {
      const Measured part{right.rows.slice(first, chunk), right.squares + first};
      half_cosine_kernel<<<blocks(some.rows.rows, part.rows.rows), kBlockThreads, 0,
                           workspace.stream()>>>(some, part, scores);
      check(cudaGetLastError(), "launch the tensor-core kernel");
      workspace.download(out.row_slice(q, group).col_slice(first, chunk), scores);
    }
  }
}

}  // namespace ck::cuda
