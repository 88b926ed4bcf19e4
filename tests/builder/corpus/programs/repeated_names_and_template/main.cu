#include "corpus.h"
#include "multiply.h"

void launch_other(int* out);

__constant__ int width = 3;

__global__ void first(int* out) { *out = width; }

extern "C" void run() {
  int* out = zeros(2);
  first<<<1, 1>>>(out);
  multiply<2><<<1, 1>>>(out);
  launch_other(out + 1);
  print(out, 2);
}
