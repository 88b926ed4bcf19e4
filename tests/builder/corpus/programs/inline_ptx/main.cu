#include "corpus.h"

__device__ int in_global = 41;
__constant__ int in_constant = 42;

__global__ void load(int* out) {
  asm volatile("ld.global.s32 %0, [in_global];" : "=r"(out[0]));
  asm volatile("ld.const.s32 %0, [in_constant];" : "=r"(out[1]));
}

extern "C" void run() {
  int* out = zeros(2);
  load<<<1, 1>>>(out);
  print(out, 2);
}
