#include "corpus.h"

__device__ int weight();

__global__ void __launch_bounds__(64) weigh(int* out) { atomicAdd(out, weight()); }

extern "C" void run() {
  int* out = zeros(1);
  weigh<<<1, 64>>>(out);
  print(out, 1);
  cudaFuncAttributes attributes = {};
  CHECK(cudaFuncGetAttributes(&attributes, weigh));
  printf("%d threads\n", attributes.maxThreadsPerBlock);
}
