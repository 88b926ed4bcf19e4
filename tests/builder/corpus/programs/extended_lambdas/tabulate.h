#pragma once

template <class F>
__global__ void tabulate(int* out, F f) {
  out[threadIdx.x] = f(threadIdx.x);
}
