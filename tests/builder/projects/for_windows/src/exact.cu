#include "arithmetic.cuh"

// The other file has one of this name too.
__device__ int calls;

extern "C" __global__ void exact(const float* x, const float* y, float* out) {
  arithmetic(x, y, out);
  atomicAdd(&calls, 1);
}
