#include "cuda/search/top_k.cuh"

#include "cuda/runtime/runtime.h"
#include "cuda/search/block_top_k.cuh"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = BlockTopK::kThreads, kPerThread = BlockTopK::kPerThread;

// One query's scores, of which only those after `last_taken` count.
struct Scores {
  const ScoreChunk& chunk;
  const float* scores;
  Key last_taken;

  __device__ float load(unsigned row) const { return scores[row]; }

  // Most threads can tell from their best score that they need make no keys.
  __device__ bool may_beat(const float (&some)[kPerThread], Key threshold) const {
    float most = some[0], least = some[0];
#pragma unroll
    for (const float score : some) most = fmaxf(most, score), least = fminf(least, score);
    return make_key(chunk.kind, chunk.kind == Score::dot ? most : least, 0) < threshold;
  }

  __device__ Key key(unsigned row, float score) const {
    const auto id = static_cast<std::uint32_t>(chunk.first_id + row);
    const Key key = make_key(chunk.kind, score, id);
    return key > last_taken && (!chunk.mask || chunk.mask[id]) ? key : Key{kNoKey};
  }
};

struct Keys {
  const Key* keys;

  __device__ Key load(unsigned at) const { return keys[at]; }
  __device__ bool may_beat(const Key (&)[kPerThread], Key) const { return true; }
  __device__ Key key(unsigned, Key key) const { return key; }
};

__global__ void __launch_bounds__(kThreads, 2)
    shortlist_kernel(const ScoreChunk chunk, const Key* taken, Shortlists lists) {
  __shared__ BlockTopK top;
  const size_t slice = blockIdx.x, query = blockIdx.y;
  const auto k = static_cast<unsigned>(lists.k);
  Key* const list = lists.keys + (query * lists.slices + slice) * k;
  const Key last_taken = taken ? taken[(query + 1) * kMaxSelect - 1] : 0;

  top.start(chunk.first_id == 0 ? nullptr : list, k);
  top.offer(Scores{chunk, chunk.scores + query * chunk.rows, last_taken},
            chunk.rows * slice / lists.slices, chunk.rows * (slice + 1) / lists.slices, k);
  top.finish(list, k);
}

__global__ void __launch_bounds__(kThreads, 2)
    merge_kernel(Matrix<const Key> lists, unsigned k, Key* best) {
  __shared__ BlockTopK top;
  const size_t query = blockIdx.x;
  top.start(nullptr, k);
  top.offer(Keys{lists.data + query * lists.stride}, 0, lists.cols, k);
  top.finish(best + query * k, k);
}

}  // namespace

void launch_shortlist(ScoreChunk chunk, const Key* taken, Shortlists lists, cudaStream_t stream) {
  const dim3 blocks(static_cast<unsigned>(lists.slices), static_cast<unsigned>(lists.queries));
  shortlist_kernel<<<blocks, kThreads, 0, stream>>>(chunk, taken, lists);
  check(cudaGetLastError(), "launch the selection kernel");
}

void launch_merge(Matrix<const Key> lists, size_t k, Key* best, cudaStream_t stream) {
  merge_kernel<<<static_cast<unsigned>(lists.rows), kThreads, 0, stream>>>(
      lists, static_cast<unsigned>(k), best);
  check(cudaGetLastError(), "launch the merging kernel");
}

}  // namespace ck::cuda
