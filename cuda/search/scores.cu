// Two kernels: a few queries are limited by reading the rows, and many by arithmetic. Each sums
// every pair in the same order wherever the row lies, so equal rows tie exactly.
#include "cuda/search/scores.cuh"

#include "cuda/runtime/runtime.h"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 256;

// Contiguous rows, each of `width` float4s or Half4s.
template <class Four>
struct Operand {
  const Four* data;
  unsigned rows;
  unsigned width;

  // Past the end is the last row again, which keeps bounds checks out of the inner loops.
  __device__ const Four* row(unsigned index) const {
    return data + size_t{min(index, rows - 1)} * width;
  }
};

using Queries = Operand<float4>;

template <class Four>
Operand<Four> operand(const void* data, size_t rows, size_t cols) {
  return {static_cast<const Four*>(data), static_cast<unsigned>(rows),
          static_cast<unsigned>(cols / 4)};
}

// A team of `lanes` threads, a power of two up to a warp, reads kRows rows straight from memory.
template <Score kKind, unsigned kQueries, unsigned kRows, class Four>
__global__ void __launch_bounds__(kThreads)
    stream_kernel(Queries queries, Operand<Four> rows, unsigned lanes, float* __restrict__ out) {
  const unsigned lane = threadIdx.x % lanes;
  const unsigned first_row = (blockIdx.x * (kThreads / lanes) + threadIdx.x / lanes) * kRows;
  const unsigned first_query = blockIdx.y * kQueries;

  float sums[kQueries][kRows] = {};
  // One query needs more loads in flight. Several would only run short of registers.
  constexpr int kUnroll = kQueries == 1 ? 2 : 1;
#pragma unroll kUnroll
  for (unsigned col = lane; col < rows.width; col += lanes) {
    float4 row[kRows];
#pragma unroll
    for (unsigned r = 0; r < kRows; ++r) row[r] = widen4(__ldcs(rows.row(first_row + r) + col));
#pragma unroll
    for (unsigned q = 0; q < kQueries; ++q) {
      const float4 query = __ldg(queries.row(first_query + q) + col);
#pragma unroll
      for (unsigned r = 0; r < kRows; ++r)
        sums[q][r] = accumulate<kKind>(query, row[r], sums[q][r]);
    }
  }

  for (unsigned gap = lanes / 2; gap > 0; gap /= 2) {
#pragma unroll
    for (unsigned i = 0; i < kQueries * kRows; ++i) {
      float& sum = sums[i / kRows][i % kRows];
      sum += __shfl_xor_sync(~0u, sum, gap);
    }
  }
  if (lane != 0) return;
#pragma unroll
  for (unsigned i = 0; i < kQueries * kRows; ++i) {
    const unsigned query = first_query + i / kRows, row = first_row + i % kRows;
    if (query < queries.rows && row < rows.rows) {
      out[size_t{query} * rows.rows + row] = sums[i / kRows][i % kRows];
    }
  }
}

constexpr unsigned kTileQueries = 64;
constexpr unsigned kTileRows = 256;
constexpr unsigned kTileDepth = 4;  // float4s of each row in shared memory at a time.
constexpr unsigned kPatch = 8;      // A thread scores kPatch queries against kPatch rows.
static_assert(kTileQueries * kTileRows == kThreads * kPatch * kPatch);

// Carries a slab of kCount rows from global memory through registers into shared memory, where it
// lies transposed. The stop in registers lets the next slab load while this one is being used.
template <unsigned kCount>
struct SlabLoader {
  static constexpr unsigned kRowsAtOnce = kThreads / kTileDepth;
  using Slab = float[kTileDepth * 4][kCount + 4];  // The padding spreads stores over the banks.

  float4 held[kCount / kRowsAtOnce];

  template <class Four>
  __device__ void fetch(Operand<Four> from, unsigned first_row, unsigned first_col) {
    const unsigned col = first_col + threadIdx.x % kTileDepth;
#pragma unroll
    for (unsigned i = 0; i < kCount / kRowsAtOnce; ++i) {
      const Four* row = from.row(first_row + i * kRowsAtOnce + threadIdx.x / kTileDepth);
      held[i] = col < from.width ? widen4(__ldg(row + col)) : float4{};
    }
  }

  __device__ void store(Slab& slab) const {
    const unsigned col = threadIdx.x % kTileDepth * 4;
#pragma unroll
    for (unsigned i = 0; i < kCount / kRowsAtOnce; ++i) {
      const unsigned row = i * kRowsAtOnce + threadIdx.x / kTileDepth;
      slab[col][row] = held[i].x;
      slab[col + 1][row] = held[i].y;
      slab[col + 2][row] = held[i].z;
      slab[col + 3][row] = held[i].w;
    }
  }
};

// Where item i of a patch lies in a tile of kCount: two runs of four, half a tile apart, so that
// neighbouring threads read neighbouring float4s.
template <unsigned kCount>
__device__ unsigned patch_place(unsigned patch, unsigned i) {
  return i / 4 * (kCount / 2) + patch * 4 + i % 4;
}

template <unsigned kCount>
__device__ void read_patch(const float* line, unsigned patch, float (&values)[kPatch]) {
#pragma unroll
  for (unsigned i = 0; i < kPatch; i += 4) {
    const float4 run = *reinterpret_cast<const float4*>(line + patch_place<kCount>(patch, i));
    values[i] = run.x;
    values[i + 1] = run.y;
    values[i + 2] = run.z;
    values[i + 3] = run.w;
  }
}

template <Score kKind, class Four>
__global__ void __launch_bounds__(kThreads, 2)
    tile_kernel(Queries queries, Operand<Four> rows, float* __restrict__ out) {
  __shared__ __align__(16) SlabLoader<kTileQueries>::Slab query_slab;
  __shared__ __align__(16) SlabLoader<kTileRows>::Slab row_slab;
  const unsigned first_row = blockIdx.x * kTileRows, first_query = blockIdx.y * kTileQueries;
  const unsigned row_patch = threadIdx.x % (kTileRows / kPatch);
  const unsigned query_patch = threadIdx.x / (kTileRows / kPatch);

  SlabLoader<kTileQueries> query_loader;
  SlabLoader<kTileRows> row_loader;
  query_loader.fetch(queries, first_query, 0);
  row_loader.fetch(rows, first_row, 0);

  float sums[kPatch][kPatch] = {};
  for (unsigned col = 0; col < rows.width; col += kTileDepth) {
    query_loader.store(query_slab);
    row_loader.store(row_slab);
    __syncthreads();
    query_loader.fetch(queries, first_query, col + kTileDepth);
    row_loader.fetch(rows, first_row, col + kTileDepth);
#pragma unroll 4
    for (unsigned line = 0; line < kTileDepth * 4; ++line) {
      float query[kPatch], row[kPatch];
      read_patch<kTileQueries>(query_slab[line], query_patch, query);
      read_patch<kTileRows>(row_slab[line], row_patch, row);
#pragma unroll
      for (unsigned i = 0; i < kPatch * kPatch; ++i) {
        float& sum = sums[i / kPatch][i % kPatch];
        sum = accumulate<kKind>(query[i / kPatch], row[i % kPatch], sum);
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (unsigned i = 0; i < kPatch * kPatch; ++i) {
    const unsigned query = first_query + patch_place<kTileQueries>(query_patch, i / kPatch);
    const unsigned row = first_row + patch_place<kTileRows>(row_patch, i % kPatch);
    if (query < queries.rows && row < rows.rows) {
      out[size_t{query} * rows.rows + row] = sums[i / kPatch][i % kPatch];
    }
  }
}

template <class Four>
dim3 grid(Queries queries, unsigned block_queries, Operand<Four> rows, unsigned block_rows) {
  return {static_cast<unsigned>(ceil_div(rows.rows, block_rows)),
          static_cast<unsigned>(ceil_div(queries.rows, block_queries))};
}

template <Score kKind, unsigned kQueries, unsigned kRows, class Four>
void launch_stream(Queries queries, Operand<Four> rows, float* out, cudaStream_t stream) {
  unsigned lanes = 1;
  while (lanes < kWarp && lanes * 2 <= rows.width) lanes *= 2;
  const dim3 blocks = grid(queries, kQueries, rows, kThreads / lanes * kRows);
  stream_kernel<kKind, kQueries, kRows><<<blocks, kThreads, 0, stream>>>(queries, rows, lanes, out);
}

template <Score kKind, class Four>
void launch(Queries queries, Operand<Four> rows, float* out, cudaStream_t stream) {
  constexpr unsigned kFew = 8;
  if (queries.rows == 1) {
    // As many bytes are in flight for either type.
    launch_stream<kKind, 1, 2 * sizeof(float4) / sizeof(Four)>(queries, rows, out, stream);
  } else if (queries.rows <= 2 * kFew) {
    launch_stream<kKind, kFew, 4>(queries, rows, out, stream);
  } else {
    const dim3 blocks = grid(queries, kTileQueries, rows, kTileRows);
    tile_kernel<kKind><<<blocks, kThreads, 0, stream>>>(queries, rows, out);
  }
}

template <class Four>
void launch(Score kind, Rows queries, StoredRows rows, float* out, cudaStream_t stream) {
  const Queries left = operand<float4>(queries.data, queries.rows, queries.cols);
  const Operand<Four> right = operand<Four>(rows.data, rows.rows, rows.format.width);
  if (kind == Score::dot) {
    launch<Score::dot>(left, right, out, stream);
  } else {
    launch<Score::squared_l2>(left, right, out, stream);
  }
}

}  // namespace

void launch_scores(Score kind, Rows queries, StoredRows rows, float* out, cudaStream_t stream) {
  if (rows.format.dtype == DType::float16) {
    launch<Half4>(kind, queries, rows, out, stream);
  } else {
    launch<float4>(kind, queries, rows, out, stream);
  }
  check(cudaGetLastError(), "launch the scoring kernel");
}

}  // namespace ck::cuda
