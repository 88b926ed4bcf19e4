#include "corpus.h"

void launch_other(int* out);

__constant__ int table = 1;
__device__ int state = 2;

__global__ void first(int* out) { *out = table + state; }

extern "C" void run() {
  int* out = zeros(2);
  first<<<1, 1>>>(out);
  launch_other(out + 1);
  print(out, 2);
}
