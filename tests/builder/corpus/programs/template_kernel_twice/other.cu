#include "multiply.h"

void launch_other(int* out) {
  multiply<2><<<1, 1>>>(out, 2);
  multiply<3><<<1, 1>>>(out + 1, 3);
}
