#include <cassert>

#include "seen.h"

__device__ int cell;

__global__ void twice(int value) {
  assert(value >= 0);
  cell = 2 * value;
}

const char* seen_by_nvcc() { return SEEN; }

int twice_on_the_gpu(int value) {
  twice<<<1, 1>>>(value);
  if (cudaGetLastError() != cudaSuccess) return -1;
  return cudaMemcpyFromSymbol(&value, cell, sizeof value) == cudaSuccess ? value : -1;
}
