#pragma once

static __device__ void arithmetic(const float* x, const float* y, float* out) {
  const int i = threadIdx.x, n = blockDim.x;
  out[i] = x[i] / y[i];
  out[n + i] = sqrtf(x[i]);
  out[2 * n + i] = x[i] * y[i] - 1.f;
  out[3 * n + i] = x[i] * 1e-39f;
}
