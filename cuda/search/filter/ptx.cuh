// Instructions of sm_80 that CUDA C++ has no function for.
#pragma once

#include <cuda_runtime.h>

namespace ck::cuda {

// For data that is read once and in order.
__device__ inline uint4 load_ahead(const uint4* from) {
  uint4 value;
  asm volatile("ld.global.nc.L1::no_allocate.L2::256B.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
               : "l"(from));
  return value;
}

// Two float16s, with `low` first in memory.
__device__ inline unsigned narrow_pair(float low, float high) {
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

// A warp multiplies 16 lines of `a` by 8 lines of `b`, each of 16 float16s. Lane 4g + t holds the
// t-th four of line g of `a` in x and z, of line g + 8 in y and w, and of line g of `b`. It sums
// the products (g, 2t), (g, 2t + 1), (g + 8, 2t) and (g + 8, 2t + 1).
__device__ inline void multiply_add(float (&sums)[4], uint4 a, uint2 b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}

}  // namespace ck::cuda
