#include "multiply.h"

__constant__ int width = 5;

__global__ void second(int* out) { *out = width; }

void launch_other(int* out) {
  second<<<1, 1>>>(out);
  multiply<2><<<1, 1>>>(out);
}
