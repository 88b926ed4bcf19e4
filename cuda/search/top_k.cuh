// Selection in two steps: blocks keep shortlists from slices of a query's scores, then one block
// merges them. Every pointer is to memory that kernels can reach.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "core/search/vector_store.h"

namespace ck::cuda {

// The most keys that one selection finds.
constexpr size_t kMaxSelect = 1024;

constexpr size_t kSelectBlocks = 256;  // Enough to fill a large GPU.

// queries x slices lists of k keys.
struct Shortlists {
  Key* keys;
  size_t queries;
  size_t slices;
  size_t k;
};

// The scores of every query against the rows from `first_id` on.
struct ScoreChunk {
  Score kind;
  const float* scores;
  size_t first_id;
  size_t rows;
  const std::uint8_t* mask;  // Null, or indexed by id.
};

// Offers a chunk to the shortlists; the one that starts at id 0 resets them. `taken` is null, or
// kMaxSelect keys a query from the selection before, and then only worse keys count.
void launch_shortlist(ScoreChunk chunk, const Key* taken, Shortlists lists, cudaStream_t stream);

// Writes the best k keys of each row of `lists` to `best`, in order.
void launch_merge(Matrix<const Key> lists, size_t k, Key* best, cudaStream_t stream);

}  // namespace ck::cuda
