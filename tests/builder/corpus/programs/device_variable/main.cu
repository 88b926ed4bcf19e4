#include "corpus.h"

extern __device__ int total;
void add_threads();

__global__ void twice(int* out) { *out = 2 * total; }

extern "C" void run() {
  int* out = zeros(1);
  add_threads();
  twice<<<1, 1>>>(out);
  print(out, 1);
}
