#include "sums.h"

__device__ float affine(float x);

extern "C" __global__ void shift(long* values, int count) {
  if (threadIdx.x < count) values[threadIdx.x] = affine(values[threadIdx.x]) + sizeof(long);
}

int launch_shift(long* values, int count) {
  shift<<<1, count>>>(values, count);
  return cudaGetLastError();
}
