// One term of a score, and four elements of a stored row.
#pragma once

#include "core/search/vector_store.h"
#include "cuda/runtime/launch.cuh"

namespace ck::cuda {

template <Score kKind>
__device__ float accumulate(float a, float b, float sum) {
  // Expanding l2 into norms and a dot product would cancel badly far from the origin.
  return kKind == Score::dot ? fmaf(a, b, sum) : fmaf(a - b, a - b, sum);
}

template <Score kKind>
__device__ float accumulate(float4 a, float4 b, float sum) {
  sum = accumulate<kKind>(a.x, b.x, sum);
  sum = accumulate<kKind>(a.y, b.y, sum);
  sum = accumulate<kKind>(a.z, b.z, sum);
  return accumulate<kKind>(a.w, b.w, sum);
}

template <class T>
__device__ float accumulate(Score kind, T a, T b, float sum) {
  return kind == Score::dot ? accumulate<Score::dot>(a, b, sum)
                            : accumulate<Score::squared_l2>(a, b, sum);
}

// Four float16s. Four float32s are a float4.
using Half4 = ushort4;

__device__ inline float4 widen4(float4 four) { return four; }

__device__ inline float4 widen4(Half4 four) {
  return {widen(Half{four.x}), widen(Half{four.y}), widen(Half{four.z}), widen(Half{four.w})};
}

__device__ inline Half4 narrow4(float4 four, float scale) {
  return {narrow(four.x * scale).bits, narrow(four.y * scale).bits, narrow(four.z * scale).bits,
          narrow(four.w * scale).bits};
}

// Contiguous rows on the GPU.
struct StoredRows {
  const void* data;
  size_t rows;
  RowFormat format;

  StoredRows slice(size_t first, size_t count) const {
    return {static_cast<const char*>(data) + first * format.bytes(), std::min(count, rows - first),
            format};
  }

  __device__ float4 four(size_t row, size_t col) const {
    const size_t at = row * (format.width / 4) + col;
    return format.dtype == DType::float16 ? widen4(static_cast<const Half4*>(data)[at])
                                          : static_cast<const float4*>(data)[at];
  }
};

__device__ inline float warp_sum(float value) {
  for (unsigned gap = kWarp / 2; gap > 0; gap /= 2) value += __shfl_xor_sync(kAllLanes, value, gap);
  return value;
}

}  // namespace ck::cuda
