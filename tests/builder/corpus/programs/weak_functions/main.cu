#include "corpus.h"

// Device code ignores the plain `weak` attribute.
#ifdef __CUDA_ARCH__
#define WEAK __attribute__((nv_weak))
#else
#define WEAK __attribute__((weak))
#endif

__device__ WEAK int replaced() { return 1; }

__device__ WEAK int kept() { return 2; }

__global__ void ask(int* out) {
  out[0] = replaced();
  out[1] = kept();
}

extern "C" void run() {
  int* out = zeros(2);
  ask<<<1, 1>>>(out);
  print(out, 2);
}
