// Three results that tell which floating-point options reached the machine code.
#pragma once

#include "corpus.h"

__global__ void probe(int* out, float tiny, float huge, float also_huge, float a, float b) {
  out[0] = __float_as_int(tiny * tiny) != 0;
  out[1] = static_cast<int>(huge / also_huge);
  // a * a is 1 + 2^-11 + 2^-24, and rounding it loses the last term.
  out[2] = __float_as_int(a * a - b) != 0;
}

inline void print_rounding() {
  int* out = zeros(3);
  probe<<<1, 1>>>(out, 1e-20f, 3e38f, 3e38f, 1 + 0x1p-12f, 1 + 0x1p-11f);
  print(out, 3);
}
