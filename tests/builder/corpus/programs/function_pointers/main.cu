#include "corpus.h"

using Operation = int (*)(int);
void launch_choose(Operation* operations);

__global__ void call(Operation* operations, int* out) {
  out[threadIdx.x] = operations[threadIdx.x](6);
}

extern "C" void run() {
  int* out = zeros(2);
  Operation* operations = nullptr;
  CHECK(cudaMalloc(&operations, 2 * sizeof(Operation)));
  launch_choose(operations);
  call<<<1, 2>>>(operations, out);
  print(out, 2);
}
