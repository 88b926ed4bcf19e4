#include "corpus.h"

void set_other(int value);
void launch_other(int* out);

__constant__ int width;
__device__ int base = 100;

__global__ void first(int* out) { *out = base + width; }

extern "C" void run() {
  int* out = zeros(2);
  const int three = 3;
  CHECK(cudaMemcpyToSymbol(width, &three, sizeof three));
  set_other(4);
  first<<<1, 1>>>(out);
  launch_other(out + 1);
  print(out, 2);
}
