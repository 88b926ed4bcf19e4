#pragma once

#include <random>
#include <vector>

#include "core/search/staging.h"

namespace ck {

// k-means in every subspace at once, on a sample. The device assigns points to centroids, which is
// nearly all of the work. The host averages them in a fixed order, so a seed gives one result.
class Training {
 public:
  // Checks every one of `vectors`, which are at least one.
  Training(Backend& backend, const Array& vectors, Metric metric, size_t subspaces,
           std::uint64_t seed);

  // One round. Returns whether any point changed its centroid.
  bool step();

  const std::vector<float>& codebook() const { return codebook_; }

 private:
  void move_centroids(size_t subspace);

  const Subspaces subspaces_;
  const std::unique_ptr<CodeStore> store_;
  Array sample_;
  std::vector<float> codebook_;
  std::vector<std::uint8_t> codes_;
};

}  // namespace ck
