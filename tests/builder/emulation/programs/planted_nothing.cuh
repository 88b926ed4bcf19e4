// Correct code that looks suspicious.
#pragma once

#include "planted.cuh"

struct Padded {
  char tag;
  double value;
  short count;
  int index;
  int spare;
};

__global__ void set_fields(Padded* out) {
  Padded& own = out[threadIdx.x];
  own.tag = 1, own.value = 2, own.count = 3, own.index = 4;
}

__global__ void copy_structs(const Padded* in, Padded* out) {
  __shared__ Padded staged[32];
  Padded own = in[threadIdx.x];
  own.value += own.index;
  staged[threadIdx.x] = own;
  __syncthreads();
  out[threadIdx.x] = staged[31 - threadIdx.x];
}

__global__ void raise_flag(int* flag, bool* flags) { *flag = 1, flags[threadIdx.x % 3] = true; }

__global__ void own_bytes(unsigned char* bytes, short* halves) {
  bytes[rank()] = rank(), halves[rank()] = rank();
  __syncthreads();
  halves[rank()] += bytes[rank() ^ 1];
}

__global__ void peek_then_atomic(int* least, unsigned long long* product) {
  if (-rank() < *least) atomicMin(least, -rank());
  unsigned long long seen = *product, expected;
  do {
    expected = seen;
    seen = atomicCAS(product, expected, expected * 3 + 1);
  } while (seen != expected);
}

__global__ void signal_in_block(int* out) {
  __shared__ volatile int ready;
  __shared__ int value;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    value = 9;
    __threadfence_block();
    ready = 1;
  } else if (threadIdx.x == 0) {
    while (!ready) continue;
    *out = value;
  }
}

__global__ void classic_reduction(int* out) {
  __shared__ int s[64];
  const unsigned t = threadIdx.x;
  s[t] = t;
  __syncthreads();
  volatile int* v = s;
  if (t < 32) {
    for (int by = 32; by; by /= 2) v[t] += v[t + by];
  }
  if (t == 0) *out = s[0];
}

// Each block adds to what the one before has published, and every thread has a part in that.
__global__ void chain(int* sums, int* turn) {
  if (threadIdx.x == 0) {
    while (atomicAdd(turn, 0) != blockIdx.x) continue;
  }
  __syncthreads();
  sums[(threadIdx.x + blockIdx.x) % 64] += 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(turn, 1);
}

__shared__ int of_file[32];
template <class T>
__device__ T swap_ends(T value) {
  __shared__ T ends[2];
  static int calls;
  atomicAdd(&calls, 1);
  if (threadIdx.x % 31 == 0) ends[threadIdx.x / 31] = value;
  __syncthreads();
  return ends[threadIdx.x == 0];
}
__constant__ int weights[2] = {1, 2};
__global__ void declarations(int* out) {
  static const int digits[] = {3, 1, 4, 1};
  __shared__ struct {
    int a, b;
  } pair, *pointer;
  __shared__ __align__(16) float quad[4];
  of_file[threadIdx.x] =
      digits[threadIdx.x % 4] + weights[threadIdx.x % 2] + "text"[threadIdx.x % 4];
  if (threadIdx.x == 0) pair = {1, 2}, pointer = &pair, *reinterpret_cast<float4*>(quad) = {};
  const int swapped = swap_ends(1) + swap_ends(2.0);
  out[rank()] = swapped + of_file[31 - threadIdx.x] + pointer->b + quad[3] + sizeof quad;
}

__global__ void sum_words(const unsigned* in, unsigned* out) { atomicAdd(out, in[threadIdx.x]); }

inline void run_suspicious() {
  Padded* structs = unset<Padded>(32);
  set_fields<<<1, 32>>>(structs);
  copy_structs<<<1, 32>>>(structs, unset<Padded>(32));
  for (int i = 0; i < 50; ++i) raise_flag<<<64, 32>>>(zeros(1), zeros<bool>(3));
  own_bytes<<<8, 64>>>(unset<unsigned char>(512), unset<short>(512));
  peek_then_atomic<<<8, 64>>>(zeros(1), zeros<unsigned long long>(1));
  signal_in_block<<<1, 64>>>(unset(1));
  classic_reduction<<<1, 64>>>(unset(1));
  chain<<<16, 64>>>(zeros(64), zeros(1));
  declarations<<<4, 32>>>(unset(128));

  // Data that equals what fresh memory is filled with, and memory that only the host has set.
  unsigned *managed, *pinned, *words = unset<unsigned>(2), pattern[] = {0xfff7a5c3, 0xfff7a5c3};
  cudaMemcpy(words, pattern, sizeof pattern, cudaMemcpyHostToDevice);
  cudaMallocManaged(&managed, 8), cudaMallocHost(&pinned, 8);
  managed[0] = managed[1] = pinned[0] = pinned[1] = 0xc3;
  for (unsigned* in : {words, managed, pinned}) sum_words<<<1, 2>>>(in, zeros<unsigned>(1));
}
