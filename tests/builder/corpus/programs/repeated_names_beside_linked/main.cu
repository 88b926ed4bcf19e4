#include "corpus.h"

__device__ int twice(int x);
void launch_alone(int* out);

__constant__ int width = 3;

__global__ void linked(int* out) { *out = twice(width); }

extern "C" void run() {
  int* out = zeros(2);
  linked<<<1, 1>>>(out);
  launch_alone(out + 1);
  print(out, 2);
}
