#include "corpus.h"

void launch_from_archive(int* out);

__constant__ int start = 1;

__global__ void count_up(int* out) { out[threadIdx.x] = start + threadIdx.x; }

extern "C" void run() {
  int* out = zeros(2);
  launch_from_archive(out);
  print(out, 2);
}
