#pragma once

template <int N>
__global__ void multiply(int* out, int x) {
  *out = N * x;
}
