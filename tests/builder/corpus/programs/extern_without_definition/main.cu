#include "corpus.h"

void launch_other(int* out);

extern __device__ int calls;

__global__ void add_one(int* out) { *out = calls += 1; }

extern "C" void run() {
  int* out = zeros(3);
  add_one<<<1, 1>>>(out);
  launch_other(out + 1);
  add_one<<<1, 1>>>(out + 2);
  print(out, 3);
}
