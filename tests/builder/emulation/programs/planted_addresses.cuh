// Accesses to the wrong address, and to memory that is unset.
#pragma once

#include "planted.cuh"

template <bool Bug>
__global__ void no_guard(int* x, int n) {
  if (Bug || rank() < n) x[rank()] = 1;  // no_guard: access out of bounds
}
CASE(no_guard, kernel<<<4, 32>>>(zeros(100), 100));

template <bool Bug>
__global__ void left_neighbour(const int* in, int* out) {
  const int i = rank();
  if (Bug || i) out[i] = __ldg(&in[i - 1]);  // left_neighbour: access out of bounds
}
CASE(left_neighbour, kernel<<<2, 32>>>(zeros(64), zeros(64)));

template <bool Bug>
__global__ void vector_tail(const float4* in, float* out) {
  const float4 v = in[threadIdx.x];  // vector_tail: access out of bounds
  out[threadIdx.x] = v.x + v.y + v.z + v.w;
}
CASE(vector_tail, kernel<<<1, 8>>>((float4*)zeros<float>(Bug ? 30 : 32), zeros<float>(8)));

template <bool Bug>
__global__ void last_bin(float* bins) {
  atomicAdd(&bins[threadIdx.x % (Bug ? 11 : 10)], 1.0f);  // last_bin: access out of bounds
}
CASE(last_bin, kernel<<<1, 32>>>(zeros<float>(10)));

template <bool Bug>
__global__ void long_memset(char* x, int n) {
  if (Bug && threadIdx.x == 3) ++n;
  memset(x + threadIdx.x * 10, 1, n);  // long_memset: access out of bounds
}
CASE(long_memset, kernel<<<1, 4>>>(zeros<char>(40), 10));

template <bool Bug>
__global__ void small_array(int* out) {
  __shared__ int a[Bug ? 32 : 64], b[64];
  a[threadIdx.x] = 1;  // small_array: access out of bounds
  __syncthreads();
  b[threadIdx.x] = a[threadIdx.x % 32];
  __syncthreads();
  out[threadIdx.x] = b[63 - threadIdx.x];
}
CASE(small_array, kernel<<<1, 64>>>(zeros(64)));

template <bool Bug>
__global__ void wide_stride(int* out, int stride) {
  __shared__ int s[64];
  const auto put = [=](int i) { s[i * stride] = i; };  // wide_stride: access out of bounds
  put(threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = s[0];
}
CASE(wide_stride, kernel<<<1, 64>>>(zeros(64), Bug ? 16 : 1));

template <bool Bug>
__global__ void count_for_bytes(int* out) {
  extern __shared__ int words[];
  words[threadIdx.x] = 1;  // count_for_bytes: access out of bounds
  __syncthreads();
  out[threadIdx.x] = words[255 - threadIdx.x];
}
CASE(count_for_bytes, kernel<<<1, 256, Bug ? 256 : 1024>>>(zeros(256)));

__device__ int table[16], after_table[16];
template <bool Bug>
__global__ void past_variable(int* out) {
  if (threadIdx.x < 16 + Bug) table[threadIdx.x] = 1;  // past_variable: access out of bounds
  out[threadIdx.x] = after_table[0];
}
CASE(past_variable, kernel<<<1, 32>>>(zeros(32)));

template <bool Bug>
__global__ void past_kernel_heap(int* out, int n) {
  int* own = new int[n];
  for (int i = 0; i < n + Bug; ++i) own[i] = i;  // past_kernel_heap: access out of bounds
  out[threadIdx.x] = own[threadIdx.x];
  delete[] own;
}
CASE(past_kernel_heap, kernel<<<1, 4>>>(zeros(4), 64));

template <bool Bug>
__global__ void odd_float4(const float* in, float4* out) {
  *out = *reinterpret_cast<const float4*>(in + (Bug ? 2 : 4));  // odd_float4: misaligned address
}
CASE(odd_float4, kernel<<<1, 1>>>(zeros<float>(8), zeros<float4>(1)));

template <bool Bug>
__global__ void odd_int(char* bytes, int offset) {
  *reinterpret_cast<int*>(bytes + offset) = 1;  // odd_int: misaligned address
}
CASE(odd_int, kernel<<<1, 1>>>(zeros<char>(16), Bug ? 2 : 4));

template <bool Bug>
__global__ void doubles_after_ints(double* out, int ints) {
  extern __shared__ int words[];
  double* values = reinterpret_cast<double*>(words + ints);
  values[threadIdx.x] = 1;  // doubles_after_ints: misaligned address
  __syncthreads();
  out[threadIdx.x] = values[3 - threadIdx.x];
}
CASE(doubles_after_ints, kernel<<<1, 4, 64>>>(zeros<double>(4), Bug ? 3 : 4));

template <bool Bug>
__global__ void odd_atomic(int* words, int offset) {
  auto* wide = reinterpret_cast<unsigned long long*>(words + offset);
  atomicAdd(wide, 1);  // odd_atomic: misaligned address
}
CASE(odd_atomic, kernel<<<1, 1>>>(zeros(4), Bug ? 1 : 2));

template <bool Bug>
__global__ void freed(int* x) {
  x[threadIdx.x] = 1;  // freed: use after free
}
CASE(freed, int* kept = zeros(32), *x = zeros(32); cudaFree(Bug ? x : kept); kernel<<<1, 32>>>(x));

template <bool Bug>
__global__ void freed_in_kernel(int** slot, int* out) {
  int* own = *slot = static_cast<int*>(malloc(16));
  *own = 3;
  if (Bug) free(own);
  *out = **slot;  // freed_in_kernel: use after free
}
CASE(freed_in_kernel, kernel<<<1, 1>>>(zeros<int*>(1), zeros(1)));

template <bool Bug>
__global__ void null_output(int* out) {
  out[threadIdx.x] = 1;  // null_output: null pointer
}
CASE(null_output, kernel<<<1, 32>>>(Bug ? nullptr : zeros(32)));

template <bool Bug>
__global__ void host_heap(int* x) {
  x[threadIdx.x] = 1;  // host_heap: host pointer
}
CASE(host_heap, int* x = new int[32]; if (!Bug) cudaHostRegister(x, 128, 0); kernel<<<1, 32>>>(x));

template <bool Bug>
__global__ void host_global(const int* in, int* out) {
  *out = *in;  // host_global: host pointer
}
int on_host[4];
CASE(host_global, kernel<<<1, 1>>>(Bug ? on_host : zeros(4), zeros(1)));

struct Span {
  int* data;
};
template <bool Bug>
__global__ void shallow_copy(const Span* span) {
  atomicAdd(span->data, 1);  // shallow_copy: host pointer
}
CASE(shallow_copy, int local = 0; Span span{Bug ? &local : zeros(1)}; Span* copy = unset<Span>(1);
     cudaMemcpy(copy, &span, sizeof span, cudaMemcpyHostToDevice); kernel<<<1, 1>>>(copy);
     cudaDeviceSynchronize());

template <bool Bug>
__global__ void no_memset(float* total) {
  atomicAdd(total, 1.0f);  // no_memset: read of unset memory
}
CASE(no_memset, kernel<<<2, 32>>>(Bug ? unset<float>(1) : zeros<float>(1)));

template <bool Bug>
__global__ void short_copy(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x];  // short_copy: read of unset memory
}
CASE(short_copy, int host[32] = {}, *x = unset(32);
     cudaMemcpy(x, host, Bug ? 32 : sizeof host, cudaMemcpyHostToDevice);
     kernel<<<1, 32>>>(x, unset(32)));

template <bool Bug>
__global__ void last_byte(const char* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x];  // last_byte: read of unset memory
}
CASE(last_byte, char host[7] = {}, *x = unset<char>(7);
     cudaMemcpy(x, host, 7 - Bug, cudaMemcpyHostToDevice); kernel<<<1, 7>>>(x, unset(7)));

template <bool Bug>
__global__ void copy_of_unset(const double* in, double* out) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // copy_of_unset: read of unset memory
}
CASE(copy_of_unset, double* x = zeros<double>(8);
     cudaMemcpy(x, Bug ? unset<double>(8) : zeros<double>(8), 64, cudaMemcpyDeviceToDevice);
     kernel<<<1, 8>>>(x, unset<double>(8)));

template <bool Bug>
__global__ void unset_tail(int* out, int n) {
  __shared__ int s[64];
  if (!Bug || rank() < n) s[threadIdx.x] = rank() < n;
  __syncthreads();
  out[rank()] = s[63 - threadIdx.x];  // unset_tail: read of unset memory
}
CASE(unset_tail, kernel<<<40, 64>>>(unset(2560), 2550));
