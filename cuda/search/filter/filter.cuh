// Search with tensor cores, which only rule rows out.
//
// A float16 product gives each query the best coarse score in each span of rows, and no other score
// reaches memory. Every span that may hold a result, given how wrong a coarse score can be, is
// scored again in float32. A query with too many such spans is left to the plain path.
#pragma once

#include <vector>

#include "cuda/search/filter/coarse_scores.cuh"
#include "cuda/search/norms.cuh"

namespace ck::cuda {

// The kernels that a GPU has for many queries: the tensor cores' require sm_70, sm_80 and sm_90a.
enum class SearchPath { plain, wmma, mma, wgmma };
SearchPath search_path(int ordinal);

// The spans that are expected to be scored again for the best k.
constexpr size_t spans_for(size_t k) { return k + k / 4 + 16; }

// As RowStore::top_k(), with spans_for(out.cols) <= kMaxSelect. `mask` is on the GPU. Returns
// the queries that it gave up on.
std::vector<size_t> filtered_top_k(SearchWorkspace& workspace, Score kind, Rows queries,
                                   StoredRows rows, const RowNorms& norms, const std::uint8_t* mask,
                                   Matrix<Key> out);

}  // namespace ck::cuda
