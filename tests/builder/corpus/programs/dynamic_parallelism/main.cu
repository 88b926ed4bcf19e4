#include "corpus.h"

__global__ void child(int* out) { out[threadIdx.x] = 10 + threadIdx.x; }

__global__ void parent(int* out) {
  child<<<1, 3>>>(out);
  out[3] = cudaGetLastError() + 1;
}

extern "C" void run() {
  int* out = zeros(4);
  parent<<<1, 1>>>(out);
  print(out, 4);
}
