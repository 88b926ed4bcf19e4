#include "corpus.h"

void launch_in_archive(int* out);

__device__ int origin = 1;

__global__ void from_source(int* out) { *out = origin; }

extern "C" void run() {
  int* out = zeros(2);
  from_source<<<1, 1>>>(out);
  launch_in_archive(out + 1);
  print(out, 2);
}
