#include "corpus.h"

using Operation = int (*)(int, int);
__device__ int plus(int a, int b);
__device__ int minus(int a, int b);
__device__ int times(int a, int b);

__device__ Operation operations[] = {plus, minus, times};

__global__ void call_each(int* out) { out[threadIdx.x] = operations[threadIdx.x](7, 3); }

__global__ void call_one(Operation operation, int* out) { *out = operation(7, 3); }

extern "C" void run() {
  int* out = zeros(4);
  call_each<<<1, 3>>>(out);
  Operation copies[3] = {};
  CHECK(cudaMemcpyFromSymbol(copies, operations, sizeof copies));
  call_one<<<1, 1>>>(copies[2], out + 3);
  print(out, 4);
}
