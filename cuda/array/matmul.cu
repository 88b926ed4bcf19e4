// Cuts a product into parts of bounded time, for cuBLAS or for one plain tiled kernel.
#include <algorithm>
#include <cmath>

#include "cuda/array/cublas.h"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kTile = 128;
constexpr unsigned kDepth = 8;  // The part of k that is in shared memory at a time.
constexpr unsigned kPatch = 8;  // A thread computes kPatch x kPatch results.
constexpr unsigned kPerThread = kTile * kDepth / kThreads;
static_assert(kTile * kTile == kThreads * kPatch * kPatch);

// Carries kDepth values from each of kTile lines (rows of a, or columns of b) through registers to
// shared memory. Neighbouring threads take neighbouring elements, whichever way the matrix lies.
template <class T>
struct SlabLoader {
  using Slab = T[kDepth][kTile + 4];

  const T* data;
  Index line_stride, depth_stride, lines;
  T held[kPerThread];

  __device__ unsigned line(unsigned i) const {
    const unsigned item = i * kThreads + threadIdx.x;
    return depth_stride == 1 ? item / kDepth : item % kTile;
  }

  __device__ unsigned depth(unsigned i) const {
    const unsigned item = i * kThreads + threadIdx.x;
    return depth_stride == 1 ? item % kDepth : item / kTile;
  }

  // Takes the next slab. `left` is how much of k remains.
  __device__ void fetch(int left) {
#pragma unroll
    for (unsigned i = 0; i < kPerThread; ++i) {
      const bool exists = line(i) < lines && static_cast<int>(depth(i)) < left;
      held[i] = exists ? data[line(i) * line_stride + depth(i) * depth_stride] : T{0};
    }
    data += kDepth * depth_stride;
  }

  __device__ void store(Slab& slab) const {
#pragma unroll
    for (unsigned i = 0; i < kPerThread; ++i) slab[depth(i)][line(i)] = held[i];
  }
};

// Two runs of four, half a tile apart, so that neighbouring threads read neighbouring vectors.
__device__ unsigned place_in_tile(unsigned patch, unsigned i) {
  return i / 4 * (kTile / 2) + patch * 4 + i % 4;
}

template <class T>
__global__ void __launch_bounds__(kThreads, sizeof(T) == 4 ? 2 : 1)
    matmul_kernel(const ProductPart part, bool adds) {
  __shared__ __align__(16) typename SlabLoader<T>::Slab a_slab;
  __shared__ __align__(16) typename SlabLoader<T>::Slab b_slab;
  const Index first_row = Index{blockIdx.y} * kTile, first_col = Index{blockIdx.x} * kTile;
  const unsigned row_patch = threadIdx.x / (kTile / kPatch),
                 col_patch = threadIdx.x % (kTile / kPatch);
  const T* const a = static_cast<const T*>(part.a.data) + blockIdx.z * part.a.batch_stride;
  const T* const b = static_cast<const T*>(part.b.data) + blockIdx.z * part.b.batch_stride;
  SlabLoader<T> a_loader{a + first_row * part.a.row_stride,
                         part.a.row_stride,
                         part.a.col_stride,
                         part.m - first_row,
                         {}};
  SlabLoader<T> b_loader{b + first_col * part.b.col_stride,
                         part.b.col_stride,
                         part.b.row_stride,
                         part.n - first_col,
                         {}};

  T sums[kPatch][kPatch] = {};
  int left = static_cast<int>(part.k);
  a_loader.fetch(left);
  b_loader.fetch(left);
  while (left > 0) {
    a_loader.store(a_slab);
    b_loader.store(b_slab);
    __syncthreads();
    left -= static_cast<int>(kDepth);
    a_loader.fetch(left);
    b_loader.fetch(left);
#pragma unroll
    for (unsigned depth = 0; depth < kDepth; ++depth) {
      T x[kPatch], y[kPatch];
#pragma unroll
      for (unsigned i = 0; i < kPatch; ++i) {
        x[i] = a_slab[depth][place_in_tile(row_patch, i)];
        y[i] = b_slab[depth][place_in_tile(col_patch, i)];
      }
#pragma unroll
      for (unsigned i = 0; i < kPatch * kPatch; ++i) {
        sums[i / kPatch][i % kPatch] += x[i / kPatch] * y[i % kPatch];
      }
    }
    __syncthreads();
  }

  T* const out = static_cast<T*>(part.out) + blockIdx.z * part.out_batch_stride;
#pragma unroll
  for (unsigned i = 0; i < kPatch * kPatch; ++i) {
    const Index row = first_row + place_in_tile(row_patch, i / kPatch);
    const Index col = first_col + place_in_tile(col_patch, i % kPatch);
    if (row >= part.m || col >= part.n) continue;
    T& result = out[row * part.out_row_stride + col];
    result = sums[i / kPatch][i % kPatch] + (adds ? result : T{0});
  }
}

void launch(const ProductPart& part, bool adds, cudaStream_t stream) {
  const dim3 blocks(static_cast<unsigned>(pieces(part.n, kTile)),
                    static_cast<unsigned>(pieces(part.m, kTile)),
                    static_cast<unsigned>(part.batch));
  if (part.dtype == DType::float64) {
    matmul_kernel<double><<<blocks, kThreads, 0, stream>>>(part, adds);
  } else {
    matmul_kernel<float><<<blocks, kThreads, 0, stream>>>(part, adds);
  }
  check(cudaGetLastError(), "launch a matrix product");
}

// The batch, m, n and k of one part. cuBLAS gets all of k, because it sums float16 in float32.
Product part_size(const Product& work) {
  constexpr Index kMaxGrid = 65535;
  Product size = work;
  if (!work.with_cublas) size.k = std::min<Index>(work.k, CK_LAUNCH_ITEMS / 4096 + kDepth);
  const Index multiplications = Index{CK_LAUNCH_ITEMS} * (work.dtype == DType::float64 ? 64 : 1024);
  const Index tiles =
      std::max<Index>(multiplications / (kTile * kTile * std::max<Index>(size.k, 64)), 1);
  const Index down = pieces(work.m, kTile);
  const Index square = static_cast<Index>(std::sqrt(static_cast<double>(tiles)));
  const Index cols = std::min(pieces(work.n, kTile), std::max(square, tiles / down));
  const Index rows = std::min({down, tiles / cols, kMaxGrid});
  size.n = cols * kTile;
  size.m = rows * kTile;
  size.batch = std::min(tiles / cols / rows, kMaxGrid);
  return size;
}

}  // namespace

void CudaGpu::multiply(const Product& work) {
  const Scope scope(ordinal);
  const Product size = part_size(work);
  const auto bytes = static_cast<Index>(item_size(work.dtype));
  const auto from = [&](Matrices x, Index matrix, Index row, Index col) {
    x.data = static_cast<const char*>(x.data) +
             (matrix * x.batch_stride + row * x.row_stride + col * x.col_stride) * bytes;
    return x;
  };
  ProductPart part{work, work.m * work.n, work.n};
  for (Index matrix = 0; matrix < work.batch; matrix += size.batch) {
    for (Index row = 0; row < work.m; row += size.m) {
      for (Index col = 0; col < work.n; col += size.n) {
        for (Index depth = 0; depth < work.k; depth += size.k) {
          part.a = from(work.a, matrix, row, depth);
          part.b = from(work.b, matrix, depth, col);
          part.out =
              static_cast<char*>(work.out) + ((matrix * work.m + row) * work.n + col) * bytes;
          part.batch = std::min(size.batch, work.batch - matrix);
          part.m = std::min(size.m, work.m - row);
          part.n = std::min(size.n, work.n - col);
          part.k = std::min(size.k, work.k - depth);
          work.with_cublas ? cublas_multiply(*this, part) : launch(part, depth > 0, stream());
        }
      }
    }
  }
}

}  // namespace ck::cuda
