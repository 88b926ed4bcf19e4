#include "rescore.cuh"

#include <algorithm>
#include <vector>

#include "top_k.cuh"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 256;

// A warp fills one place of a query's list. The first `skip` places, and those past the last
// candidate, get kNoKey.
__global__ void __launch_bounds__(kThreads)
    rescore_kernel(Score kind, Rows queries, StoredRows rows, Candidates candidates, size_t skip,
                   Matrix<Key> out) {
  const size_t query = blockIdx.y, lane = threadIdx.x % kWarp;
  const size_t place = size_t{blockIdx.x} * (kThreads / kWarp) + threadIdx.x / kWarp;
  if (place >= out.cols) return;
  const size_t which = (place - skip) / candidates.span;
  const bool listed = place >= skip && which < candidates.keys.cols;
  const Key named = listed ? candidates.keys.data[query * candidates.keys.stride + which] : kNoKey;
  const size_t row = key_id(named) * candidates.span + (place - skip) % candidates.span;

  Key key = kNoKey;
  if (named != kNoKey && row < rows.rows && (!candidates.mask || candidates.mask[row])) {
    const auto* const values = reinterpret_cast<const float4*>(queries.data + query * queries.cols);
    float sum = 0;
#pragma unroll 4
    for (size_t col = lane; col < queries.cols / 4; col += kWarp) {
      sum = accumulate(kind, values[col], rows.four(row, col), sum);
    }
    key = make_key(kind, warp_sum(sum), static_cast<std::uint32_t>(row));
  }
  if (lane == 0) out.data[query * out.stride + place] = key;
}

// For a k that is more than a block can select.
void sort_on_host(Session& session, Matrix<Key> lists, size_t k, Key* best) {
  std::vector<Key> keys(lists.cols);
  for (size_t q = 0; q < lists.rows; ++q) {
    session.download(Matrix<Key>{keys.data(), 1, lists.cols}, lists.row(q));
    std::partial_sort(keys.begin(), keys.begin() + k, keys.end());
    session.copy(best + q * k, keys.data(), k);
    session.wait();
  }
}

}  // namespace

const Key* rescore(Session& session, Score kind, Rows queries, StoredRows rows,
                   Candidates candidates, size_t k) {
  // The merge takes its first slice to be sorted, so that one stays empty.
  const size_t slices = 1 + ceil_div(candidates.keys.cols * candidates.span, k);
  const Matrix<Key> lists{session.scratch<Key>(Scratch::candidates, queries.rows * slices * k),
                          queries.rows, slices * k};
  Key* const best = session.scratch<Key>(Scratch::rescored, queries.rows * k);
  const dim3 blocks(static_cast<unsigned>(ceil_div(lists.cols, kThreads / kWarp)),
                    static_cast<unsigned>(queries.rows));
  rescore_kernel<<<blocks, kThreads, 0, session.stream()>>>(kind, queries, rows, candidates, k,
                                                            lists);
  check(cudaGetLastError(), "launch the rescoring kernel");
  if (k <= kMaxSelect) {
    launch_merge({lists.data, queries.rows, slices, k}, best, session.stream());
  } else {
    sort_on_host(session, lists, k, best);
  }
  return best;
}

}  // namespace ck::cuda
