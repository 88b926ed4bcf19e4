// Kernels note values under a name. The program prints a digest of each name's, to compare.
#pragma once

#include <cstdio>
#include <cstdlib>

struct Note {
  unsigned long long sum;
  char text[48];
};
constexpr int kNotes = 1024;

__host__ __device__ inline unsigned long long mixed(unsigned long long x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15ull + 1;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9ull;
  return x ^ x >> 32;
}

template <class T>
__host__ __device__ unsigned long long digest(const T& value, unsigned long long seed) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(&value);
  seed = mixed(seed);
  for (size_t i = 0; i < sizeof value; ++i) seed = mixed(seed + bytes[i]);
  return seed;
}

// Of very different sizes, so that a sum depends on its order.
__host__ __device__ inline float scattered(int seed) {
  const unsigned long long bits = mixed(seed + 1);
  return float(int(bits % 2000003) - 1000001) / float(1 << (bits >> 40) % 16);
}

__device__ inline unsigned own_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

template <class T>
__device__ void note(Note* notes, int line, const char* text, const T& value) {
  const unsigned long long place = (blockIdx.x + 16ull * blockIdx.y) << 10 | own_rank();
  if (atomicAdd(&notes[line].sum, digest(value, place)) != 0) return;
  for (int i = 0; i < 47 && text[i]; ++i) notes[line].text[i] = text[i];
}
#define NOTE(...) note(notes, __LINE__, #__VA_ARGS__, (__VA_ARGS__))

inline void succeed(cudaError_t error) {
  if (error == cudaSuccess) return;
  printf("%s\n", cudaGetErrorString(error));
  exit(1);
}

template <class Launch>
void report(const char* title, Launch launch) {
  Note* notes;
  succeed(cudaMallocManaged(&notes, kNotes * sizeof(Note)));
  memset(notes, 0, kNotes * sizeof(Note));
  launch(notes);
  succeed(cudaGetLastError());
  succeed(cudaDeviceSynchronize());
  for (int i = 0; i < kNotes; ++i) {
    if (notes[i].sum) printf("%s: %s = %08x\n", title, notes[i].text, unsigned(notes[i].sum));
  }
  succeed(cudaFree(notes));
}
#define REPORT(blocks, threads, ...) \
  report(#__VA_ARGS__, [](Note* notes) { __VA_ARGS__<<<blocks, threads>>>(notes); })
