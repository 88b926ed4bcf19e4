#include "corpus.h"
#include "multiply.h"

void launch_other(int* out);

extern "C" void run() {
  int* out = zeros(3);
  multiply<2><<<1, 1>>>(out, 1);
  launch_other(out + 1);
  print(out, 3);
}
