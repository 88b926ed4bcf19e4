#include <cooperative_groups.h>

#include "corpus.h"

__device__ int total;

__global__ void sum_blocks(int* out) {
  atomicAdd(&total, static_cast<int>(blockIdx.x) + 1);
  cooperative_groups::this_grid().sync();
  out[blockIdx.x] = total;
}

extern "C" void run() {
  int* out = zeros(4);
  void* args[] = {&out};
  CHECK(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(sum_blocks), 4, 1, args, 0,
                                    nullptr));
  print(out, 4);
}
