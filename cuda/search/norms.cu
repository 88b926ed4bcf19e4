#include "cuda/search/norms.cuh"

namespace ck::cuda {
namespace {

// A warp takes a row. Floats that are not negative are ordered as their bits are.
__global__ void squares_kernel(Items items, StoredRows rows, float* squares, unsigned* largest) {
  if (items.mine() >= items.end) return;
  const size_t row = items.mine() / kWarp;
  float sum = 0;
  for (size_t col = threadIdx.x % kWarp; col < rows.format.width / 4; col += kWarp) {
    const float4 four = rows.four(row, col);
    sum = accumulate<Score::dot>(four, four, sum);
  }
  sum = warp_sum(sum);
  if (threadIdx.x % kWarp != 0) return;
  squares[row] = sum;
  const auto bits = same_bits<unsigned>(sum);
  if (largest && bits > peek(largest)) atomicMax(largest, bits);
}

}  // namespace

void launch_squares(CudaGpu& gpu, StoredRows rows, float* squares, float* largest) {
  launch_items(gpu, "measure rows", rows.rows * kWarp, pieces(rows.format.width, kWarp),
               squares_kernel, rows, squares, reinterpret_cast<unsigned*>(largest));
}

void RowNorms::measure(SearchWorkspace& workspace, StoredRows rows) {
  if (rows.rows <= known_) return;
  if (squares_.bytes() < (rows.rows + 1) * sizeof(float)) {
    squares_ = Buffer((rows.rows + rows.rows / 2 + 1) * sizeof(float));
    known_ = 0;
  }
  float* const largest = squares_.as<float>();
  if (known_ == 0)
    check(cudaMemsetAsync(largest, 0, sizeof(float), workspace.stream()), "clear memory");
  launch_squares(workspace.gpu(), rows.slice(known_, rows.rows), largest + 1 + known_, largest);
  float square = 0;
  workspace.download(Matrix<float>{&square, 1, 1}, largest);
  // A bound that is too high only makes fewer answers stand.
  longest_ = std::max(std::sqrt(square), kShortest);
  known_ = rows.rows;
}

}  // namespace ck::cuda
