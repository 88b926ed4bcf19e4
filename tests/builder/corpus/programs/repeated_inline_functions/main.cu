#include "corpus.h"

void launch_other(int* out, int x);

inline __noinline__ __device__ int adjust(int x) { return x + 1; }

__global__ void first(int* out, int x) { *out = adjust(x); }

extern "C" void run() {
  int* out = zeros(2);
  first<<<1, 1>>>(out, 5);
  launch_other(out + 1, 5);
  print(out, 2);
}
