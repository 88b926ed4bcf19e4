#include <cuda_fp16.h>
#include <windows.h>

#include "layout.h"

extern "C" __global__ void sizes(int* out) {
  const int all[] = SIZES;
  for (int size : all) *out++ = size;
}

extern "C" __global__ void unpack(Mixed mixed, long after, double* out) {
  out[0] = mixed.letter, out[1] = mixed.number, out[2] = mixed.bits.high, out[3] = mixed.real;
  out[4] = after;
}

// NVIDIA's headers write these in PTX, with pointers whose size they guess.
extern "C" __global__ void hinted(const __half* halves, const long* longs, float* out) {
  assert(out);
  __stcg(out, __half2float(__ldg(halves + 1)) + __ldca(longs + 1));
}

extern "C" void host_sizes(int* out) {
  const int all[] = SIZES;
  for (int size : all) *out++ = max(size, 0);
}
