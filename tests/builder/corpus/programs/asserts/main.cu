#include <assert.h>

#include "corpus.h"

__global__ void require_positive(int x) { assert(x > 0); }

extern "C" void run() {
  for (int x = 1; x >= 0; --x) {
    require_positive<<<1, 1>>>(x);
    CHECK(cudaPeekAtLastError());
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
  }
}
