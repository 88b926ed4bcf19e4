#include "corpus.h"

void launch_in_archive(int* out);

__global__ void write_one(int* out) { *out = 1; }

extern "C" void run() {
  int* out = zeros(2);
  write_one<<<1, 1>>>(out);
  launch_in_archive(out + 1);
  print(out, 2);
}
