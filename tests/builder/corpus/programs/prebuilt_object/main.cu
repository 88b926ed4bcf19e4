#include "corpus.h"

extern __constant__ int step;
__device__ int steps(int count);

__global__ void walk(int* out) { *out = steps(2) + step; }

extern "C" void run() {
  int* out = zeros(1);
  const int eight = 8;
  CHECK(cudaMemcpyToSymbol(step, &eight, sizeof eight));
  walk<<<1, 1>>>(out);
  print(out, 1);
}
