// Tells the copy engine of sm_90 how to fetch boxes of a matrix.
#pragma once

#include <cstdint>

#include "core/runtime/matrix.h"
#include "cuda/runtime/backend.h"
#include "cuda/runtime/system.h"

namespace ck::cuda {

struct alignas(64) TensorMap {
  std::uint64_t opaque[16];
};

// A box is `box_rows` lines of 128 bytes. The rows must be a multiple of 16 bytes apart.
inline TensorMap tensor_map(Matrix<const Half> matrix, std::uint32_t box_rows) {
  using Sizes = const std::uint64_t*;
  using Counts = const std::uint32_t*;
  static const Entry<TensorMap*, int, unsigned, const void*, Sizes, Sizes, Counts, Counts, int, int,
                     int, int>
      encode("cuTensorMapEncodeTiled");
  constexpr int kFloat16 = 6, kNotInterleaved = 0, kSwizzle128 = 3, kFetch128 = 2,
                kPadWithZeros = 0;
  const std::uint64_t shape[] = {matrix.cols, matrix.rows}, stride = matrix.stride * sizeof(Half);
  const std::uint32_t box[] = {128 / sizeof(Half), box_rows}, steps[] = {1, 1};
  TensorMap map;
  check(encode.call ? encode.call(&map, kFloat16, 2, matrix.data, shape, &stride, box, steps,
                                  kNotInterleaved, kSwizzle128, kFetch128, kPadWithZeros)
                    : cudaErrorInsufficientDriver,
        "describe a matrix to the copy engine");
  return map;
}

}  // namespace ck::cuda
