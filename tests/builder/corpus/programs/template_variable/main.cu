#include "corpus.h"
#include "slot.h"

void launch_store(int value);

__global__ void load(int* out) { *out = slot<int>; }

extern "C" void run() {
  int* out = zeros(1);
  launch_store(17);
  load<<<1, 1>>>(out);
  print(out, 1);
}
