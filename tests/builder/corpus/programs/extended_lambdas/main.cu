#include "corpus.h"
#include "tabulate.h"

void launch_other(int* out);

static void fill(int* out, int n) {
  tabulate<<<1, 2>>>(out, [=] __device__(int i) { return i + n; });
  tabulate<<<1, 2>>>(out + 2, [] __host__ __device__(int i) { return -i; });
}

extern "C" void run() {
  int* out = zeros(6);
  fill(out, 5);
  launch_other(out + 4);
  print(out, 6);
}
