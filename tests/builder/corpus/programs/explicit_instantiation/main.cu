#include "corpus.h"

template <int N>
__global__ void write_number(int* out);

template <class T>
__device__ T larger(T a, T b);

__global__ void write_larger(int* out) { *out = larger(2, 9); }

extern "C" void run() {
  int* out = zeros(2);
  write_number<4><<<1, 1>>>(out);
  write_larger<<<1, 1>>>(out + 1);
  print(out, 2);
}
