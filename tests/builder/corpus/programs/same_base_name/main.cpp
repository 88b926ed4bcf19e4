#include "corpus.h"

void launch_left(int* out);
void launch_right(int* out);

extern "C" void run() {
  int* out = zeros(2);
  launch_left(out);
  launch_right(out + 1);
  print(out, 2);
}
