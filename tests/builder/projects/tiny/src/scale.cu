#include "tiny.h"

__device__ int times_factor(int x);
__device__ int result;

__global__ void scale_kernel(int x) { result = times_factor(x); }

int scale(int x) {
  scale_kernel<<<1, 1>>>(x);
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaMemcpyFromSymbol(&x, result, sizeof x);
  return status == cudaSuccess ? x : -status;
}
