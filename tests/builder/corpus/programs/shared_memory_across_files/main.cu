#include "corpus.h"

__device__ int exchange(int value);

extern __shared__ int scratch[];

__global__ void swap_pair(int* out) {
  scratch[threadIdx.x] = 10;
  out[threadIdx.x] = exchange(threadIdx.x == 0 ? 1 : 100);
}

extern "C" void run() {
  int* out = zeros(2);
  swap_pair<<<1, 2, 2 * sizeof(int)>>>(out);
  print(out, 2);
}
