#include "corpus.h"

extern __constant__ int weights[3];

__global__ void copy_weights(int* out) { out[threadIdx.x] = weights[threadIdx.x]; }

extern "C" void run() {
  int* out = zeros(6);
  copy_weights<<<1, 3>>>(out);
  const int changed[] = {10, 20, 30};
  CHECK(cudaMemcpyToSymbol(weights, changed, sizeof changed));
  copy_weights<<<1, 3>>>(out + 3);
  print(out, 6);
}
