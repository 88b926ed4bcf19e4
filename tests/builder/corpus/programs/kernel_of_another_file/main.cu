#include "corpus.h"

__global__ void squares(int* out);

extern "C" void run() {
  int* out = zeros(4);
  squares<<<1, 4>>>(out);
  print(out, 4);
}
