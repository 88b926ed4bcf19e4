// Coarse scores: float16 products on tensor cores, of which only the best in a span is kept.
#pragma once

#include "cuda/runtime/backend.h"
#include "cuda/search/terms.cuh"

namespace ck::cuda {

constexpr unsigned kSpan = 32;   // Rows.
constexpr unsigned kDepth = 64;  // Elements of a row that a kernel takes at a time.

// The queries at length 1 in float16, padded with zeros to a multiple of kDepth.
struct CoarseQueries {
  Half* data;
  float* lengths;
  unsigned count, width;
};

// A coarse score is larger for a better row: the dot product, or for l2 twice that less the row's
// squared length. It is product * scale(query) + offset(row).
struct CoarsePass {
  Score kind;
  CoarseQueries queries;
  StoredRows rows;
  float row_scale;  // Brings float32 rows into the range of float16.
  const float* squares;
  const std::uint8_t* mask;
  float* out;  // queries x spans.
  unsigned spans;

  __device__ float scale(unsigned query) const {
    if (query >= queries.count) return 0;
    return queries.lengths[query] / row_scale * (kind == Score::dot ? 1 : 2);
  }

  __device__ float offset(size_t row) const {
    if (row >= rows.rows || (mask && !mask[row])) return -INFINITY;
    return kind == Score::dot ? 0 : -squares[row];
  }

  __device__ void write(unsigned query, size_t span, float best) const {
    if (query < queries.count && span < spans) out[size_t{query} * spans + span] = best;
  }
};

// All are called inside a Scope. They require sm_70, sm_80, and sm_90a with float16 rows. The last
// writes scores with a note: see quarters.cuh.
void launch_coarse_wmma(const CoarsePass& pass, CudaGpu& gpu);
void launch_coarse_mma(const CoarsePass& pass, CudaGpu& gpu);
void launch_coarse_wgmma(const CoarsePass& pass, CudaGpu& gpu);

}  // namespace ck::cuda
