#include "corpus.h"

__global__ void child(int* out, int base);

__global__ void parent(int* out) {
  child<<<1, 2>>>(out, 20);
  out[2] = cudaGetLastError() + 1;
}

extern "C" void run() {
  int* out = zeros(3);
  parent<<<1, 1>>>(out);
  print(out, 3);
}
