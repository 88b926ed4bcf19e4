// Prints one line for each named result of a kernel: a digest of what all the threads gave.
// With an argument, a program prints the values themselves, which shows where two runs differ.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct Results {
  static constexpr int kMost = 1024, kName = 200, kSamples = 32;
  char* names;
  uint64_t* values;
  int count;

  __device__ __noinline__ void add_bits(const char* name, uint64_t bits) {
    const unsigned own = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * blockIdx.x);
    for (int i = 0; !own && name[i] && i < kName - 1; ++i) names[count * kName + i] = name[i];
    values[size_t(count++) * gridDim.x * blockDim.x * blockDim.y + own] = bits;
  }

  template <class T>
  __device__ void add(const char* name, T value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    add_bits(name, bits);
  }

  // Which NaN a double is has no specification.
  __device__ void add(const char* name, double value) {
    add_bits(name, value != value ? ~0ull : __double_as_longlong(value));
  }
};

__device__ inline uint64_t mixed(uint64_t digest, uint64_t value) {
  return (digest ^ value ^ digest >> 29) * 0x9e3779b97f4a7c15 + 1;
}

// A name that starts with ~ is of an approximate double. Its first values are always printed.
inline int report(void (*kernel)(Results), unsigned blocks, dim3 threads, size_t shared, bool all) {
  const size_t width = blocks * threads.x * threads.y;
  Results results = {};
  cudaMallocManaged(&results.names, Results::kMost * Results::kName);
  cudaMallocManaged(&results.values, Results::kMost * width * sizeof(uint64_t));
  cudaMemset(results.names, 0, Results::kMost * Results::kName);
  kernel<<<blocks, threads, shared>>>(results);
  if (cudaDeviceSynchronize() || cudaGetLastError()) return puts("the kernel failed"), 1;
  for (int i = 0; results.names[i * Results::kName]; ++i) {
    const char* name = results.names + i * Results::kName;
    const uint64_t* values = results.values + i * width;
    printf("%s =", name);
    uint64_t digest = 0;
    for (size_t j = 0; j < width; ++j) {
      double real;
      memcpy(&real, values + j, sizeof real);
      if (*name == '~' && j < Results::kSamples) printf(" %.7g", real);
      if (*name != '~' && all) printf(" %llx", (unsigned long long)values[j]);
      digest = (digest ^ values[j] ^ digest >> 29) * 0x9e3779b97f4a7c15 + 1;
    }
    *name == '~' || all ? puts("") : printf(" %08x\n", unsigned(digest >> 32));
  }
  return cudaFree(results.names) || cudaFree(results.values);
}
