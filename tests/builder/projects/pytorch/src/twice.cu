#include "twice.h"

__global__ void twice_kernel(const float* x, float* y, int64_t n) {
  const int64_t i = blockIdx.x * int64_t(blockDim.x) + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}

const char* launch_twice(const float* x, float* y, int64_t n, void* stream) {
  twice_kernel<<<n / 256 + 1, 256, 0, static_cast<cudaStream_t>(stream)>>>(x, y, n);
  const cudaError_t error = cudaGetLastError();
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
