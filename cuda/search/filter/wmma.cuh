// A block's float16 product of rows and queries, on any tensor cores.
#pragma once

#include <cuda_fp16.h>
#include <mma.h>

#include "cuda/search/filter/coarse_scores.cuh"

namespace ck::cuda::block_product {

constexpr unsigned kBlockThreads = 256, kBlockRows = 128, kBlockQueries = 64;
constexpr unsigned kFragment = 16;

inline unsigned blocks(size_t queries, size_t rows) {
  return static_cast<unsigned>(ceil_div(queries, kBlockQueries) * ceil_div(rows, kBlockRows));
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
constexpr unsigned kPitch = kDepth + 8;  // The padding spreads rows over the banks.

// Carries a slab of kCount rows through registers into shared memory, as float16. The stop in
// registers lets the next slab load while this one is being used.
template <class T, unsigned kCount>
struct SlabLoader {
  static constexpr unsigned kItems = sizeof(uint4) / sizeof(T), kLanes = kDepth / kItems;
  static constexpr unsigned kRowsAtOnce = kBlockThreads / kLanes;

  const uint4* first;  // This thread's part of the first slab.
  unsigned width;
  int rows_left;
  uint4 held[kCount / kRowsAtOnce];

  __device__ SlabLoader(const void* data, size_t rows, size_t cols, size_t first_row)
      : width(static_cast<unsigned>(cols / kItems)) {
    const size_t row = first_row + threadIdx.x / kLanes;
    first = static_cast<const uint4*>(data) + row * width + threadIdx.x % kLanes;
    rows_left = static_cast<int>(rows - row);
  }

  __device__ void fetch(unsigned first_col) {
    const unsigned at = first_col / kItems;
    const int rows = at + threadIdx.x % kLanes < width ? rows_left : 0;
#pragma unroll
    for (unsigned i = 0; i < kCount / kRowsAtOnce; ++i) {
      const unsigned row = i * kRowsAtOnce;
      held[i] = static_cast<int>(row) < rows ? __ldg(first + (size_t{row} * width + at)) : uint4{};
    }
  }

  __device__ void store(Half* slab, float scale) const {
#pragma unroll
    for (unsigned i = 0; i < kCount / kRowsAtOnce; ++i) {
      Half* const to =
          slab + (i * kRowsAtOnce + threadIdx.x / kLanes) * kPitch + threadIdx.x % kLanes * kItems;
      if (sizeof(T) == sizeof(Half)) {
        *reinterpret_cast<uint4*>(to) = held[i];
      } else {
        *reinterpret_cast<Half4*>(to) = narrow4(same_bits<float4>(held[i]), scale);
      }
    }
  }
};

// A warp takes one span and half of the block's queries. Neighbouring blocks share their rows,
// which are then read from memory once. Each warp calls take(first_query, first_row, products) for
// kFragment queries at a time, where products[query * kSpan + row] counts from those two.
template <class T, class Take>
__device__ void multiply(Matrix<const Half> queries, const StoredRows& rows, float row_scale,
                         const Take& take) {
  namespace wmma = nvcuda::wmma;
  constexpr unsigned kWarps = kBlockThreads / kWarp;
  constexpr unsigned kDown = kSpan / kFragment, kAcross = kBlockQueries / 2 / kFragment;
  static_assert(kWarps == 2 * kBlockRows / kSpan);
  __shared__ __align__(32) Half row_slab[kBlockRows * kPitch];
  __shared__ __align__(32) Half query_slab[kBlockQueries * kPitch];

  const auto groups = static_cast<unsigned>((queries.rows + kBlockQueries - 1) / kBlockQueries);
  const size_t first_row = size_t{blockIdx.x / groups} * kBlockRows;
  const unsigned first_query = blockIdx.x % groups * kBlockQueries, warp = threadIdx.x / kWarp;
  const unsigned own_row = warp / 2 * kSpan, own_query = warp % 2 * (kBlockQueries / 2);

  SlabLoader<T, kBlockRows> row_loader(rows.data, rows.rows, rows.format.width, first_row);
  SlabLoader<Half, kBlockQueries> query_loader(queries.data, queries.rows, queries.cols,
                                               first_query);
  using Sums = wmma::fragment<wmma::accumulator, kFragment, kFragment, kFragment, float>;
  Sums sums[kDown][kAcross];
#pragma unroll
  for (unsigned i = 0; i < kDown * kAcross; ++i)
    wmma::fill_fragment(sums[i / kAcross][i % kAcross], 0.0f);

  row_loader.fetch(0);
  query_loader.fetch(0);
  for (unsigned col = 0; col < queries.cols; col += kDepth) {
    row_loader.store(row_slab, row_scale);
    query_loader.store(query_slab, 1);
    __syncthreads();
    row_loader.fetch(col + kDepth);
    query_loader.fetch(col + kDepth);
    // Tensor cores truncate as they add, so they add only one slab's terms.
    Sums parts[kDown][kAcross];
#pragma unroll
    for (unsigned i = 0; i < kDown * kAcross; ++i)
      wmma::fill_fragment(parts[i / kAcross][i % kAcross], 0.0f);
    // Unrolled, the address of each fragment would take a register.
#pragma unroll 1
    for (unsigned depth = 0; depth < kDepth; depth += kFragment) {
      const auto at = [=](const Half* slab, unsigned line) {
        return reinterpret_cast<const __half*>(slab) + line * kPitch + depth;
      };
      wmma::fragment<wmma::matrix_b, kFragment, kFragment, kFragment, __half, wmma::col_major>
          right[kDown];
#pragma unroll
      for (unsigned i = 0; i < kDown; ++i) {
        wmma::load_matrix_sync(right[i], at(row_slab, own_row + i * kFragment), kPitch);
      }
#pragma unroll
      for (unsigned j = 0; j < kAcross; ++j) {
        wmma::fragment<wmma::matrix_a, kFragment, kFragment, kFragment, __half, wmma::row_major>
            left;
        wmma::load_matrix_sync(left, at(query_slab, own_query + j * kFragment), kPitch);
#pragma unroll
        for (unsigned i = 0; i < kDown; ++i)
          wmma::mma_sync(parts[i][j], left, right[i], parts[i][j]);
      }
    }
#pragma unroll
    for (unsigned i = 0; i < kDown * kAcross; ++i) {
#pragma unroll
      for (int at = 0; at < Sums::num_elements; ++at) {
        sums[i / kAcross][i % kAcross].x[at] += parts[i / kAcross][i % kAcross].x[at];
      }
    }
    __syncthreads();
  }

  // Which lane holds which sum is not documented, so they pass through the slab that is now free.
  static_assert(kWarps * kSpan * kFragment * sizeof(float) <= sizeof row_slab);
  float* const products = reinterpret_cast<float*>(row_slab) + warp * kSpan * kFragment;
#pragma unroll
  for (unsigned j = 0; j < kAcross; ++j) {
#pragma unroll
    for (unsigned i = 0; i < kDown; ++i) {
      wmma::store_matrix_sync(products + i * kFragment, sums[i][j], kSpan, wmma::mem_row_major);
    }
    __syncwarp();
    take(first_query + own_query + j * kFragment, first_row + own_row, products);
    __syncwarp();
  }
}
#else
template <class T, class Take>
__device__ void multiply(Matrix<const Half>, const StoredRows&, float, const Take&) {}
#endif

}  // namespace ck::cuda::block_product
