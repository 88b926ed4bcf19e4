// Search with tensor cores, which only rule rows out.
//
// A float16 product gives each query the best coarse score in each span of rows, and no other score
// reaches memory. The best spans are scored again in float32. The answer stands if its worst score
// beats the last of those spans by more than a coarse score can be wrong.
#pragma once

#include <vector>

#include "cuda/search/filter/coarse_scores.cuh"
#include "cuda/search/norms.cuh"

namespace ck::cuda {

// The kernels that a GPU has for many queries: the tensor cores' require sm_70, sm_80 and sm_90a.
enum class SearchPath { plain, wmma, mma, wgmma };
SearchPath search_path(int ordinal);

// The most spans that are scored again for the best k.
constexpr size_t spans_for(size_t k) { return k + k / 4 + 16; }

// As RowStore::top_k(), with spans_for(out.cols) <= kMaxSelect. `queries` and `mask` are on the
// GPU. Returns the queries whose answers do not stand.
std::vector<size_t> filtered_top_k(SearchWorkspace& workspace, Score kind, Rows queries,
                                   StoredRows rows, const RowNorms& norms, const std::uint8_t* mask,
                                   Matrix<Key> out);

}  // namespace ck::cuda
