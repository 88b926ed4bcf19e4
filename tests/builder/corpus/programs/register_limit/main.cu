#include "corpus.h"

constexpr int kCount = 64;

__global__ void mix(int* data, int rounds) {
  int values[kCount];
#pragma unroll
  for (int i = 0; i < kCount; ++i) values[i] = data[i] + 1;
  for (int round = 0; round < rounds; ++round) {
    const int first = values[0];
#pragma unroll
    for (int i = 0; i + 1 < kCount; ++i) values[i] += values[i + 1];
    values[kCount - 1] += first;
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) data[i] = values[i];
}

extern "C" void run() {
  int* data = zeros(kCount);
  mix<<<1, 1>>>(data, 3);
  print(data, 1);
  cudaFuncAttributes attributes = {};
  CHECK(cudaFuncGetAttributes(&attributes, mix));
  puts(attributes.numRegs <= 32 ? "within the limit" : "over the limit");
}
