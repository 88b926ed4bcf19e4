#include "corpus.h"

void launch_other(int* out);

__global__ void child(int* out) { *out = 5; }

__global__ void parent(int* out) {
  child<<<1, 1>>>(out);
  out[1] = cudaGetLastError() + 1;
}

extern "C" void run() {
  int* out = zeros(4);
  parent<<<1, 1>>>(out);
  launch_other(out + 2);
  print(out, 4);
}
