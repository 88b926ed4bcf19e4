#include "corpus.h"

extern __constant__ int start;
__global__ void count_up(int* out);

void launch_from_archive(int* out) {
  const int fifty = 50;
  CHECK(cudaMemcpyToSymbol(&start, &fifty, sizeof fifty));
  void* args[] = {&out};
  CHECK(cudaLaunchKernel(reinterpret_cast<const void*>(count_up), 1, 2, args, 0, nullptr));
}
