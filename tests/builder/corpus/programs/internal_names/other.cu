#include "corpus.h"

__device__ int twice(int x) { return 2 * x; }

static __device__ int value = 3;

static __global__ void in_file(int* out) { *out = value; }

namespace {
__constant__ int setting = 4;

__global__ void in_namespace(int* out) { *out = setting; }
}  // namespace

void launch_other(int* out) {
  const int changed[] = {30, 40};
  CHECK(cudaMemcpyToSymbol(value, &changed[0], sizeof(int)));
  CHECK(cudaMemcpyToSymbol(setting, &changed[1], sizeof(int)));
  in_file<<<1, 1>>>(out);
  in_namespace<<<1, 1>>>(out + 1);
}
