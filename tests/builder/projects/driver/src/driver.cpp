#include <cuda.h>

#include "tiny.h"

const char* backend() { return "cuda"; }

// The answer makes a round trip through the GPU's memory.
int scale(int x) {
  CUcontext context;
  CUdeviceptr memory;
  const bool failed = cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
                      cuCtxSetCurrent(context) || cuMemAlloc(&memory, sizeof x) ||
                      cuMemsetD32(memory, FACTOR * x, 1) || cuMemcpyDtoH(&x, memory, sizeof x) ||
                      cuMemFree(memory);
  return failed ? -1 : x;
}
