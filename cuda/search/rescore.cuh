// float32 scores of rows that lie anywhere in a store.
#pragma once

#include "cuda/search/search_workspace.h"
#include "cuda/search/terms.cuh"

namespace ck::cuda {

// 16 bytes of a stored row, in elements of four.
template <class Four>
struct alignas(16) Piece {
  static constexpr unsigned kFours = 16 / sizeof(Four);
  Four fours[kFours];
};

template <Score kKind, class Four, unsigned kRows>
__device__ void add_terms(const float4* query, const Piece<Four> (&pieces)[kRows],
                          float (&sums)[kRows]) {
#pragma unroll
  for (unsigned i = 0; i < Piece<Four>::kFours; ++i) {
    const float4 value = __ldg(query + i);
#pragma unroll
    for (unsigned r = 0; r < kRows; ++r) {
      sums[r] = accumulate<kKind>(value, widen4(pieces[r].fours[i]), sums[r]);
    }
  }
}

// A warp scores kRows rows. Lane i names one and gets its score, for each i below kRows.
template <class Four, unsigned kRows>
__device__ float score_rows(Score kind, const float* query, StoredRows rows, unsigned row) {
  const unsigned lane = threadIdx.x % kWarp;
  const auto width = static_cast<unsigned>(rows.format.width / 4 / Piece<Four>::kFours);
  unsigned named[kRows];
  float sums[kRows] = {};
#pragma unroll
  for (unsigned r = 0; r < kRows; ++r) named[r] = __shfl_sync(kAllLanes, row, r);
#pragma unroll 1
  for (unsigned col = lane; col < width; col += kWarp) {
    Piece<Four> pieces[kRows];
#pragma unroll
    for (unsigned r = 0; r < kRows; ++r) {
      pieces[r] = same_bits<Piece<Four>>(
          __ldg(static_cast<const uint4*>(rows.data) + col + size_t{named[r]} * width));
    }
    const auto* const values = reinterpret_cast<const float4*>(query) + col * Piece<Four>::kFours;
    kind == Score::dot ? add_terms<Score::dot>(values, pieces, sums)
                       : add_terms<Score::squared_l2>(values, pieces, sums);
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
