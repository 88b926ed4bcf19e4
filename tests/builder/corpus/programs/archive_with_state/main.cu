#include "corpus.h"

__device__ int next_ticket();
void launch_other(int* out);

__global__ void draw(int* out) { *out = next_ticket(); }

extern "C" void run() {
  int* out = zeros(3);
  draw<<<1, 1>>>(out);
  launch_other(out + 1);
  draw<<<1, 1>>>(out + 2);
  print(out, 3);
}
