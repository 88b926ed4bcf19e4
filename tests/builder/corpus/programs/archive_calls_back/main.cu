#include "corpus.h"

__device__ int sum_of_terms(int count);

__global__ void sum(int* out, int count) { *out = sum_of_terms(count); }

extern "C" void run() {
  int* out = zeros(1);
  sum<<<1, 1>>>(out, 3);
  print(out, 1);
}
