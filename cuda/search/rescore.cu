#include "cuda/search/rescore.cuh"

#include <algorithm>
#include <vector>

#include "cuda/search/top_k.cuh"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 256, kRows = 4;

// A warp fills kRows places of a query's list.
__global__ void __launch_bounds__(kThreads)
    rescore_kernel(Score kind, Rows queries, StoredRows rows, Matrix<const Key> candidates,
                   Key* out) {
  const size_t query = blockIdx.y, lane = threadIdx.x % kWarp;
  const size_t place = (size_t{blockIdx.x} * kThreads + threadIdx.x) / kWarp * kRows + lane;
  const bool answers = lane < kRows && place < candidates.cols;
  const Key named = answers ? candidates.data[query * candidates.stride + place] : kNoKey;
  const std::uint32_t row = named != kNoKey ? key_id(named) : 0;
  const float score = score_rows<kRows>(kind, queries.data + query * queries.cols, rows, row);
  if (answers) {
    out[query * candidates.cols + place] = named != kNoKey ? make_key(kind, score, row) : named;
  }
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

void rescore(SearchWorkspace& workspace, Score kind, Rows queries, StoredRows rows,
             Matrix<const Key> candidates, Matrix<Key> out) {
  const size_t places = candidates.cols;
  Key* const lists = workspace.scratch<Key>(Scratch::candidates, queries.rows * places);
  Key* const best = workspace.room_for(out);
  const dim3 blocks(static_cast<unsigned>(ceil_div(places, kThreads / kWarp * kRows)),
                    static_cast<unsigned>(queries.rows));
  rescore_kernel<<<blocks, kThreads, 0, workspace.stream()>>>(kind, queries, rows, candidates,
                                                              lists);
  check(cudaGetLastError(), "launch the rescoring kernel");
  if (out.cols <= kMaxSelect) {
    launch_merge({lists, queries.rows, places}, out.cols, best, workspace.stream());
  } else {
    sort_on_host(workspace, {lists, queries.rows, places}, out.cols, best);
  }
  workspace.deliver(out, best);
}

}  // namespace ck::cuda
