#include "tiny.h"

const char* backend() { return "cpu"; }

int scale(int x) {
  int sum = 0;
#pragma omp parallel num_threads(FACTOR) reduction(+ : sum)
  sum += x;
  return sum;
}
