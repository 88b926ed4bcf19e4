#include "corpus.h"

__device__ int triple(int x);

__global__ void apply(int* out) { out[threadIdx.x] = triple(threadIdx.x) + 1; }

extern "C" void run() {
  int* out = zeros(4);
  apply<<<1, 4>>>(out);
  print(out, 4);
}
