#include "tabulate.h"

static void fill(int* out, int n) {
  tabulate<<<1, 2>>>(out, [=] __device__(int i) { return i * n; });
}

void launch_other(int* out) { fill(out, 100); }
