#include "corpus.h"

__device__ int is_even(int n);

__global__ void classify(int* out) { out[threadIdx.x] = is_even(threadIdx.x); }

extern "C" void run() {
  int* out = zeros(5);
  classify<<<1, 5>>>(out);
  print(out, 5);
}
