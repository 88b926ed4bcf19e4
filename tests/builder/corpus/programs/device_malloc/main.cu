#include "corpus.h"

void launch_allocate(int** block);

__global__ void sum_and_free(int** block, int* out) {
  for (int i = 0; i < 3; ++i) *out += (*block)[i];
  free(*block);
}

extern "C" void run() {
  int* out = zeros(1);
  int** block = nullptr;
  CHECK(cudaMalloc(&block, sizeof(int*)));
  launch_allocate(block);
  sum_and_free<<<1, 1>>>(block, out);
  print(out, 1);
}
