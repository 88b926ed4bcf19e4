// From coarse scores to results, in one kernel.
#pragma once

#include "cuda/search/filter/coarse_scores.cuh"
#include "cuda/search/top_k.cuh"

namespace ck::cuda {

constexpr unsigned kMaxSpans = 2 * kMaxSelect;

struct Refinement {
  CoarsePass pass;  // Its scores are there.
  Rows queries;
  size_t first_row;  // Of the pass, among all rows. 0 resets the lists.
  float longest;     // Of all rows.
  bool has_notes;
  unsigned most_spans;  // That a block scores again, up to kMaxSpans.
  Shortlists lists;
  std::uint8_t* doubtful;  // Set for a query that has more. Its lists are then of no use.
};

// Offers every row of a pass that may be among the best `lists.k` to one of its query's lists.
void launch_refine(const Refinement& work, cudaStream_t stream);

}  // namespace ck::cuda
