#include "corpus.h"
#include "scale.h"

void set_scale(int value);

__global__ void scaled(int* out, int x) { *out = scale * x; }

extern "C" void run() {
  int* out = zeros(1);
  set_scale(3);
  scaled<<<1, 1>>>(out, 4);
  print(out, 1);
}
