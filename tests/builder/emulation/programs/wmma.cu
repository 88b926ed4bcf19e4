// Each shape and type of nvcuda::wmma: which element each lane holds, and the products.
#include <cuda_bf16.h>
#include <mma.h>

#include "digests.cuh"

using namespace nvcuda::wmma;

constexpr int kPitch = 48, kCount = 32 * kPitch;
__device__ __align__(32) double memory[3][kCount];

template <class T, class Make>
__device__ T* filled(int which, Make make) {
  T* tile = reinterpret_cast<T*>(memory[which]);
  __syncwarp();
  for (int i = threadIdx.x; i < kCount; i += 32) tile[i] = T(float(make(i)));
  __syncwarp();
  return tile;
}

// One coordinate of the elements that a lane holds, at a byte each, and then the other.
template <class Fragment, class Stored, class... Layout>
__device__ __noinline__ void places(Results& out, const char* name, Layout... layout) {
  Fragment held;
  for (int by_line = 0; by_line < 2; ++by_line) {
    const auto coordinate = [=](int i) { return by_line ? i / kPitch : i % kPitch; };
    load_matrix_sync(held, filled<Stored>(0, coordinate), kPitch, layout...);
    for (int first = 0; first < held.num_elements; first += 8) {
      uint64_t bytes = 0;
      for (int i = first; i < first + 8 && i < held.num_elements; ++i) {
        bytes = bytes << 8 | (0x80 + int(float(held.x[i])));
      }
      out.add(name, bytes);
    }
  }
}

template <int M, int N, int K, class In, class Stored, class Sum, class Left, class Right>
__device__ __noinline__ void product(Results& out, const char* name, layout_t layout) {
  fragment<matrix_a, M, N, K, In, Left> a;
  fragment<matrix_b, M, N, K, In, Right> b;
  fragment<accumulator, M, N, K, Sum> c, d;
  places<decltype(a), Stored>(out, name);
  places<decltype(b), Stored>(out, name);
  places<decltype(c), Sum>(out, name, layout);
  const int least = Stored(-1) < Stored(0) ? -4 : 0;
  const auto small = [=](int i) { return int(mixed(mixed(0, i), 0) >> 61) + least; };
  load_matrix_sync(a, filled<Stored>(0, small), kPitch);
  load_matrix_sync(b, filled<Stored>(1, [=](int i) { return small(i + kCount); }), kPitch);
  Sum* sums = filled<Sum>(2, [](int i) { return i % 23; });
  load_matrix_sync(c, sums, kPitch, layout);
  mma_sync(d, a, b, c);
  fill_fragment(b, Stored(1));
  for (int i = 0; i < d.num_elements; ++i) d.x[i] = d.x[i] + c.x[i];
  mma_sync(d, a, b, d);
  store_matrix_sync(sums, d, kPitch, layout == mem_row_major ? mem_col_major : mem_row_major);
  __syncwarp();
  uint64_t digest = sizeof a + 100 * sizeof b + 10000 * sizeof c;
  for (int i = threadIdx.x; i < kCount; i += 32) digest = mixed(digest, int(float(sums[i])));
  out.add(name, digest);
}

#define PRODUCTS(...)                                                                   \
  product<__VA_ARGS__, row_major, col_major>(out, #__VA_ARGS__ ", row", mem_row_major); \
  product<__VA_ARGS__, col_major, row_major>(out, #__VA_ARGS__ ", col", mem_col_major)
#define SHAPES(In, Sum)              \
  PRODUCTS(16, 16, 16, In, In, Sum); \
  PRODUCTS(32, 8, 16, In, In, Sum);  \
  PRODUCTS(8, 32, 16, In, In, Sum)

template <class In, class Stored, class Sum, int K>
__device__ void limit(Results& out, const char* name, Stored factor, Sum start, bool saturate) {
  fragment<matrix_a, 16, 16, K, In, row_major> a;
  fragment<matrix_b, 16, 16, K, In, col_major> b;
  fragment<accumulator, 16, 16, K, Sum> c;
  fill_fragment(a, factor);
  fill_fragment(b, factor);
  fill_fragment(c, start);
  if constexpr (sizeof(Stored) > 1) {
    mma_sync(c, a, b, c);
  } else {
    mma_sync(c, a, b, c, saturate);
  }
  out.add(name, c.x[3]);
}

// The sums change type, and no __syncwarp follows the store.
__device__ void mixed_sums(Results& out) {
  __shared__ __align__(32) half factors[256];
  __shared__ __align__(32) float sums[256];
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, half> narrow;
  fragment<accumulator, 16, 16, 16, float> wide;
  for (int i = threadIdx.x; i < 256; i += 32) factors[i] = half(float(i % 7 - 3));
  __syncwarp();
  load_matrix_sync(a, factors, 16);
  load_matrix_sync(b, factors, 16);
  fill_fragment(wide, 1);
  mma_sync(narrow, a, b, wide);
  mma_sync(wide, a, b, narrow);
  store_matrix_sync(sums, wide, 16, mem_row_major);
  out.add("mixed sums", sums[threadIdx.x * 37 % 256]);
}

__global__ void all(Results out) {
  SHAPES(half, float);
  SHAPES(half, half);
  SHAPES(__nv_bfloat16, float);
  SHAPES(signed char, int);
  PRODUCTS(16, 16, 16, unsigned char, unsigned char, int);
  PRODUCTS(16, 16, 8, precision::tf32, float, float);
  PRODUCTS(8, 8, 4, double, double, double);
  const float fine = 1 + threadIdx.x * 0x1p-13f;
  out.add("__float_to_tf32", __float_to_tf32(fine));
  limit<precision::tf32, float, float, 8>(out, "tf32 drops bits", 1 + 0x1.ep-11f, 0, false);
  limit<unsigned char, unsigned char, int, 16>(out, "int wraps", 255, 0x7fffff00, false);
  limit<unsigned char, unsigned char, int, 16>(out, "int saturates", 255, 0x7fffff00, true);
  mixed_sums(out);
  limit<half, half, half, 16>(out, "half overflows", 100.f, 0.f, false);
  limit<half, half, float, 16>(out, "infinite halves", -INFINITY, 0, false);
  limit<half, half, float, 16>(out, "halves that are NaN", NAN, 0, false);
  limit<half, half, float, 16>(out, "subnormal halves", 0x1.8p-20f, 0, false);
}

int main(int count, char**) { return report(all, 1, 32, 0, count > 1); }
