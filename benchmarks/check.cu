// The kernels of emulation.cu, on device memory, for check.py.
#include "emulation.cu"

extern "C" __attribute__((visibility("default"))) void* filled(size_t count) {
  float* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(float));
  cudaMemset(memory, 0x3c, count * sizeof(float));
  return memory;
}

extern "C" __attribute__((visibility("default"))) int status() { return cudaDeviceSynchronize(); }
