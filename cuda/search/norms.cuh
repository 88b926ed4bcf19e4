#pragma once

#include "cuda/search/search_workspace.h"
#include "cuda/search/terms.cuh"

namespace ck::cuda {

// Writes the squared length of each row, and raises `*largest` to it unless that is null.
void launch_squares(CudaGpu& gpu, StoredRows rows, float* squares, float* largest);

constexpr float kShortest = 1e-15f;  // Below this, a squared length is not reliable in float32.

// The squared lengths of a store's rows, measured when a search first needs them.
class RowNorms {
 public:
  void forget_from(size_t row) { known_ = std::min(known_, row); }
  void measure(SearchWorkspace& workspace, StoredRows rows);

  const float* squares() const { return squares_.as<float>() + 1; }
  float longest() const { return longest_; }

 private:
  Buffer squares_;  // The largest, and then each.
  size_t known_ = 0;
  float longest_ = 0;
};

}  // namespace ck::cuda
