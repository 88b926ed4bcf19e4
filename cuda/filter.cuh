// Search with tensor cores, which only rule rows out.
//
// A float16 product gives each query the best rough score in each span of rows, and no other score
// reaches memory. The best spans are scored again in float32. The answer stands if its worst score
// beats the last of those spans by more than a rough score can be wrong.
#pragma once

#include <vector>

#include "session.h"
#include "terms.cuh"

namespace ck::cuda {

constexpr size_t kSpan = 32;

// The spans that are scored again for the best k.
constexpr size_t spans_for(size_t k) { return k + k / 4 + 16; }

// False on sm_60, and for code that was compiled for it. Called inside a Session.
bool has_tensor_cores();

// The squared lengths of a store's rows, measured when a search first needs them.
class RowNorms {
 public:
  void forget_from(size_t row) { known_ = std::min(known_, row); }
  void measure(Session& session, StoredRows rows);

  const float* squares() const { return squares_.as<float>() + 1; }
  float longest() const { return longest_; }

 private:
  Buffer squares_;  // The largest, and then each.
  size_t known_ = 0;
  float longest_ = 0;
};

// As RowStore::top_k(), with spans_for(out.cols) <= kMaxSelect. `queries` and `mask` are on the
// GPU. Returns the queries whose answers do not stand.
std::vector<size_t> filtered_top_k(Session& session, Score kind, Rows queries, StoredRows rows,
                                   const RowNorms& norms, const std::uint8_t* mask,
                                   Matrix<Key> out);

}  // namespace ck::cuda
