#include "cuda/search/filter/rescore.cuh"

#include <algorithm>
#include <vector>

#include "cuda/search/filter/quarters.cuh"
#include "cuda/search/top_k.cuh"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 256, kRows = 4;

// A warp fills `turns` times kRows places of a query's list.
template <class Four>
__global__ void __launch_bounds__(kThreads)
    rescore_kernel(Score kind, Rows queries, StoredRows rows, Candidates candidates, unsigned turns,
                   Matrix<Key> out) {
  const size_t query = blockIdx.y, width = queries.cols / 4;
  const size_t first = (size_t{blockIdx.x} * kThreads + threadIdx.x) / kWarp * turns * kRows;
  const unsigned lane = threadIdx.x % kWarp;

  // Lane i answers for place i, and the others read row 0.
  const auto place = static_cast<unsigned>(first + lane);
  const bool answers = lane < turns * kRows && first + lane < out.cols;
  const size_t at = query * candidates.keys.stride + place / candidates.span;
  const Key named = answers ? candidates.keys.data[at] : kNoKey;
  unsigned within = place % candidates.span;
  bool counts = named != kNoKey;
  if (counts && candidates.quarters) {
    counts = candidates.quarters[at] >> (within / quarters::kRows) & 1;
    within = quarters::row(within / quarters::kRows, within % quarters::kRows);
  }
  const size_t row = size_t{key_id(named)} * candidates.span + within;
  counts = counts && row < rows.rows && (!candidates.mask || candidates.mask[row]);
  const auto id = static_cast<std::uint32_t>(counts ? row : 0);

  Key key = kNoKey;
  const unsigned counting = __ballot_sync(kAllLanes, counts);
  for (unsigned start = 0; start < turns * kRows; start += kRows) {
    if ((counting >> start) % (1 << kRows) == 0) continue;
    const auto* const values = reinterpret_cast<const float4*>(queries.data) + query * width;
    const Four* stored[kRows];
    float sums[kRows] = {};
#pragma unroll
    for (unsigned r = 0; r < kRows; ++r) {
      stored[r] =
          static_cast<const Four*>(rows.data) + __shfl_sync(kAllLanes, id, start + r) * width;
    }
#pragma unroll 2
    for (size_t col = lane; col < width; col += kWarp) {
      Four fours[kRows];
#pragma unroll
      for (unsigned r = 0; r < kRows; ++r) fours[r] = __ldg(stored[r] + col);
      const float4 value = __ldg(values + col);
#pragma unroll
      for (unsigned r = 0; r < kRows; ++r) {
        sums[r] = accumulate(kind, value, widen4(fours[r]), sums[r]);
      }
    }
#pragma unroll
    for (unsigned r = 0; r < kRows; ++r) {
      const float sum = warp_sum(sums[r]);
      if (lane == start + r && counts) key = make_key(kind, sum, id);
    }
  }
  if (answers) out.data[query * out.stride + place] = key;
}

// For a k that is more than a block can select.
void sort_on_host(SearchWorkspace& workspace, Matrix<Key> lists, size_t k, Key* best) {
  std::vector<Key> keys(lists.cols);
  for (size_t q = 0; q < lists.rows; ++q) {
    workspace.download(Matrix<Key>{keys.data(), 1, lists.cols}, lists.row(q));
    std::partial_sort(keys.begin(), keys.begin() + k, keys.end());
    workspace.copy(best + q * k, keys.data(), k);
    workspace.wait();
  }
}

}  // namespace

const Key* rescore(SearchWorkspace& workspace, Score kind, Rows queries, StoredRows rows,
                   Candidates candidates, size_t k) {
  const size_t places = candidates.keys.cols * candidates.span;
  const Matrix<Key> lists{workspace.scratch<Key>(Scratch::candidates, queries.rows * places),
                          queries.rows, places};
  Key* const best = workspace.scratch<Key>(Scratch::rescored, queries.rows * k);
  // Most places are ruled out. Many queries fill the GPU with fewer blocks, of which fewer are
  // idle.
  const unsigned turns = candidates.span > 1 && queries.rows >= 256 ? kWarp / kRows : 1;
  const dim3 blocks(static_cast<unsigned>(ceil_div(places, kThreads / kWarp * turns * kRows)),
                    static_cast<unsigned>(queries.rows));
  const auto kernel =
      rows.format.dtype == DType::float16 ? rescore_kernel<Half4> : rescore_kernel<float4>;
  kernel<<<blocks, kThreads, 0, workspace.stream()>>>(kind, queries, rows, candidates, turns,
                                                      lists);
  check(cudaGetLastError(), "launch the rescoring kernel");
  if (k <= kMaxSelect) {
    launch_merge({lists.data, queries.rows, places}, k, best, workspace.stream());
  } else {
    sort_on_host(workspace, lists, k, best);
  }
  return best;
}

}  // namespace ck::cuda
