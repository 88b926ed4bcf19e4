#include "sums.h"

__device__ float affine(float x);

extern "C" __global__ void scale(float* values, int count) {
  if (threadIdx.x < count) values[threadIdx.x] = affine(values[threadIdx.x]);
}

int launch_scale(float* values, int count) {
  scale<<<1, count>>>(values, count);
  return cudaGetLastError();
}

const char* greeting_of_kernels() { return GREETING; }
