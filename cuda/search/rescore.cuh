// float32 scores of rows that lie anywhere in a store.
#pragma once

#include "cuda/search/search_workspace.h"
#include "cuda/search/terms.cuh"

namespace ck::cuda {

// Adds the terms of each row's 16 bytes number `at`, which are `pieces`.
template <Score kKind, class Four, unsigned kRows>
__device__ void add_terms(const float* query, unsigned at, const uint4 (&pieces)[kRows],
                          float (&sums)[kRows]) {
  constexpr unsigned kFours = sizeof(uint4) / sizeof(Four);
  struct Piece {
    Four fours[kFours];
  };
#pragma unroll
  for (unsigned i = 0; i < kFours; ++i) {
    const float4 value = __ldg(reinterpret_cast<const float4*>(query) + at * kFours + i);
#pragma unroll
    for (unsigned r = 0; r < kRows; ++r) {
      sums[r] = accumulate<kKind>(value, widen4(same_bits<Piece>(pieces[r]).fours[i]), sums[r]);
    }
  }
}

// A warp scores kRows rows. Lane i names one and gets its score, for each i below kRows.
template <unsigned kRows>
__device__ float score_rows(Score kind, const float* query, StoredRows rows, unsigned row) {
  const unsigned lane = threadIdx.x % kWarp;
  const bool is_half = rows.format.dtype == DType::float16;
  const auto width = static_cast<unsigned>(rows.format.width / (is_half ? 8 : 4));
  unsigned named[kRows];
  float sums[kRows] = {};
#pragma unroll
  for (unsigned r = 0; r < kRows; ++r) named[r] = __shfl_sync(kAllLanes, row, r);
#pragma unroll 1
  for (unsigned at = lane; at < width; at += kWarp) {
    // All loads come before any branch, so that they are in flight together.
    uint4 pieces[kRows];
#pragma unroll
    for (unsigned r = 0; r < kRows; ++r) {
      pieces[r] = __ldg(static_cast<const uint4*>(rows.data) + at + size_t{named[r]} * width);
    }
    if (kind == Score::dot) {
      is_half ? add_terms<Score::dot, Half4>(query, at, pieces, sums)
              : add_terms<Score::dot, float4>(query, at, pieces, sums);
    } else {
      is_half ? add_terms<Score::squared_l2, Half4>(query, at, pieces, sums)
              : add_terms<Score::squared_l2, float4>(query, at, pieces, sums);
    }
  }
  float score = 0;
#pragma unroll
  for (unsigned r = 0; r < kRows; ++r) {
    const float sum = warp_sum(sums[r]);
    if (lane == r) score = sum;
  }
  return score;
}

// As VectorStore::rescore(). `queries` and `candidates` are on the GPU.
void rescore(SearchWorkspace& workspace, Score kind, Rows queries, StoredRows rows,
             Matrix<const Key> candidates, Matrix<Key> out);

}  // namespace ck::cuda
