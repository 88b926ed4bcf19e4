#pragma once

#include "cuda/search/terms.cuh"

namespace ck::cuda {

// out[q * rows.rows + r] becomes the score of query q against row r. All three are on the GPU.
void launch_scores(Score kind, Rows queries, StoredRows rows, float* out, cudaStream_t stream);

}  // namespace ck::cuda
