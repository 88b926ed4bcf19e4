#include "corpus.h"

void launch_other();

__global__ void first(int i, double x) { printf("first %d %.2f\n", i, x); }

extern "C" void run() {
  first<<<1, 1>>>(1, 2.5);
  finish();
  launch_other();
  finish();
}
