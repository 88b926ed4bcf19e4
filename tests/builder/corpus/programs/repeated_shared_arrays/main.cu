#include "corpus.h"

void launch_same_type(int* out);
void launch_other_type(int* out);

extern __shared__ int scratch[];

__global__ void reverse(int* out) {
  scratch[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = scratch[1 - threadIdx.x];
}

extern "C" void run() {
  int* out = zeros(6);
  reverse<<<1, 2, 2 * sizeof(int)>>>(out);
  launch_same_type(out + 2);
  launch_other_type(out + 4);
  print(out, 6);
}
