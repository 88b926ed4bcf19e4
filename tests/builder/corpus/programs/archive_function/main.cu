#include "corpus.h"

__device__ int factor();

__global__ void scale(int* out) { out[threadIdx.x] = factor() * threadIdx.x; }

extern "C" void run() {
  int* out = zeros(3);
  scale<<<1, 3>>>(out);
  print(out, 3);
}
