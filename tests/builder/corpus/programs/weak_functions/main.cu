#include "corpus.h"
#include "weak.h"

__device__ int in_other();

__global__ void ask(int* out) {
  out[0] = in_other();
  out[1] = in_both();
}

extern "C" void run() {
  int* out = zeros(2);
  ask<<<1, 1>>>(out);
  print(out, 2);
}
