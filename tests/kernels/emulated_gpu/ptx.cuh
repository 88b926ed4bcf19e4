// Takes the place of cuda/search/filter/ptx.cuh on the emulated GPU.
#pragma once

#include "core/runtime/dtype.h"

namespace ck::cuda {

__device__ inline uint4 load_ahead(const uint4* from) { return *from; }

__device__ inline unsigned narrow_pair(float low, float high) {
  return narrow(low).bits | unsigned{narrow(high).bits} << 16;
}

// Follows the tables of fragments for mma.m16n8k16 in the PTX manual.
__device__ inline void multiply_add(float (&sums)[4], uint4 a, uint2 b) {
  static thread_local float all_left[32][16][16], all_right[32][8][16];
  auto& left = all_left[threadIdx.x / 32];
  auto& right = all_right[threadIdx.x / 32];
  const unsigned group = threadIdx.x % 32 / 4, col = threadIdx.x % 4 * 2;
  const auto put = [](float* to, unsigned pair) {
    to[0] = widen(Half{static_cast<std::uint16_t>(pair)});
    to[1] = widen(Half{static_cast<std::uint16_t>(pair >> 16)});
  };
  put(left[group] + col, a.x);
  put(left[group + 8] + col, a.y);
  put(left[group] + col + 8, a.z);
  put(left[group + 8] + col + 8, a.w);
  put(right[group] + col, b.x);
  put(right[group] + col + 8, b.y);
  __syncwarp();
  for (unsigned k = 0; k < 16; ++k) {
    for (unsigned i = 0; i < 4; ++i) sums[i] += left[group + i / 2 * 8][k] * right[col + i % 2][k];
  }
  __syncwarp();
}

}  // namespace ck::cuda
