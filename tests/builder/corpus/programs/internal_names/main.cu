#include "corpus.h"

void launch_other(int* out);
__device__ int twice(int x);

static __device__ int value = 1;

static __global__ void in_file(int* out) { *out = twice(value); }

namespace {
__constant__ int setting = 2;

__global__ void in_namespace(int* out) { *out = twice(setting); }
}  // namespace

extern "C" void run() {
  int* out = zeros(4);
  in_file<<<1, 1>>>(out);
  in_namespace<<<1, 1>>>(out + 1);
  launch_other(out + 2);
  print(out, 4);
}
