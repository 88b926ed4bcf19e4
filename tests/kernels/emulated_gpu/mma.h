// The tensor-core calls that cuda/search/filter/wmma.cuh makes, for the emulated GPU. Lane 0 holds
// each fragment.
#pragma once

#include <cuda_fp16.h>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major {
  static constexpr bool kByRows = true;
};
struct col_major {
  static constexpr bool kByRows = false;
};
enum layout_t { mem_row_major };

constexpr int kSide = 16;

template <class Use, int m, int n, int k, class T, class Layout = void>
struct fragment {
  static_assert(m == kSide && n == kSide && k == kSide);
  static constexpr int num_elements = kSide * kSide;
  float x[num_elements] = {};
};

// Calls work(row, col) on each place of a fragment.
template <class Work>
__device__ void each_place(const Work& work) {
  for (int i = 0; threadIdx.x % 32 == 0 && i < kSide * kSide; ++i) work(i / kSide, i % kSide);
}

// What the manual asks of a tile in memory.
template <class T>
__device__ void check_tile(const T* data, unsigned stride) {
  if (reinterpret_cast<uintptr_t>(data) % 32 != 0 || stride * sizeof(T) % 16 != 0) abort();
}

template <class Fragment>
__device__ void fill_fragment(Fragment& to, float value) {
  each_place([&](int row, int col) { to.x[row * kSide + col] = value; });
}

template <class Use, class Layout>
__device__ void load_matrix_sync(fragment<Use, kSide, kSide, kSide, __half, Layout>& to,
                                 const __half* from, unsigned stride) {
  check_tile(from, stride);
  each_place([&](int row, int col) {
    to.x[row * kSide + col] =
        __half2float(from[Layout::kByRows ? row * stride + col : col * stride + row]);
  });
}

template <class Sum, class A, class B>
__device__ void mma_sync(Sum& to, const A& a, const B& b, const Sum& from) {
  each_place([&](int row, int col) {
    float sum = from.x[row * kSide + col];
    for (int k = 0; k < kSide; ++k) sum += a.x[row * kSide + k] * b.x[k * kSide + col];
    to.x[row * kSide + col] = sum;
  });
}

template <class Sum>
__device__ void store_matrix_sync(float* to, const Sum& from, unsigned stride, layout_t) {
  check_tile(to, stride);
  each_place([&](int row, int col) { to[row * stride + col] = from.x[row * kSide + col]; });
}

}  // namespace nvcuda::wmma
