#include "corpus.h"

#ifdef __CUDA_ARCH__
__device__ int on_the_device();
#endif

__host__ __device__ int where() {
#ifdef __CUDA_ARCH__
  return on_the_device();
#else
  return 1;
#endif
}

__global__ void ask(int* out) { *out = where(); }

extern "C" void run() {
  int* out = zeros(1);
  ask<<<1, 1>>>(out);
  print(out, 1);
  printf("%d\n", where());
}
