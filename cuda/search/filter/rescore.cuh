#pragma once

#include "cuda/search/search_workspace.h"
#include "cuda/search/terms.cuh"

namespace ck::cuda {

// Each key with id i stands for the `span` rows from i * span on. All pointers are to the GPU.
struct Candidates {
  Matrix<const Key> keys;
  unsigned span;
  const std::uint8_t* mask;
  const std::uint8_t* quarters = nullptr;  // For each key, a bit for each quarter that counts.
};

// Scores each query's candidates in float32, and returns its best k as contiguous rows in
// Scratch::rescored.
const Key* rescore(SearchWorkspace& workspace, Score kind, Rows queries, StoredRows rows,
                   Candidates candidates, size_t k);

}  // namespace ck::cuda
