#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

#include "tiny.h"

const char* backend() { return "cuda"; }

int scale(int x) {
  const float factor = FACTOR;
  float value = x, *memory;
  int version;
  cublasHandle_t handle;
  const bool failed = cufftGetVersion(&version) || curandGetVersion(&version) ||
                      cublasCreate(&handle) || cudaMalloc(&memory, sizeof value) ||
                      cudaMemcpy(memory, &value, sizeof value, cudaMemcpyDefault) ||
                      cublasSscal(handle, 1, &factor, memory, 1) ||
                      cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDefault) ||
                      cudaFree(memory) || cublasDestroy(handle);
  return failed ? -1 : value;
}
