#include "cuda/search/top_k.cuh"

#include "cuda/runtime/runtime.h"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 512;
constexpr unsigned kPerThread = 8;
constexpr unsigned kCapacity = 4096;
constexpr unsigned kGroups = 128;
static_assert(2 * kMaxSelect < kCapacity);

// The place of keys[at] among the first `count`, once they are sorted.
__device__ unsigned rank_of(const Key* keys, unsigned count, unsigned at) {
  const Key key = keys[at];
  unsigned rank = 0;
#pragma unroll 8
  for (unsigned i = 0; i < count; ++i) rank += keys[i] < key || (i < at && keys[i] == key);
  return rank;
}

// The k smallest keys of a stream, in shared memory. Keys that beat the threshold pile up and are
// cut back to k now and then. Every thread of the block makes every call.
struct BlockTopK {
  Key keys[kCapacity];
  Key minima[kThreads];
  Key threshold;
  unsigned count;

  // Starts from k sorted keys, or from none.
  __device__ void start(const Key* sorted, unsigned k) {
    for (unsigned i = threadIdx.x; sorted && i < k; i += kThreads) keys[i] = sorted[i];
    if (threadIdx.x == 0) {
      count = sorted ? k : 0;
      threshold = sorted ? sorted[k - 1] : kNoKey;
    }
    __syncthreads();
  }

  // Offers a source's keys from `begin` up to `end`. It must have an item at `begin`.
  template <class Source>
  __device__ void offer(const Source& source, unsigned begin, unsigned end, unsigned k) {
    decltype(source.load(begin)) items[kPerThread];
    const auto fetch = [&](unsigned at) {
#pragma unroll
      for (unsigned i = 0; i < kPerThread; ++i) {
        items[i] = source.load(at + i * kThreads < end ? at + i * kThreads : begin);
      }
    };
    fetch(begin + threadIdx.x);
    for (unsigned at = begin + threadIdx.x; at - threadIdx.x < end; at += kThreads * kPerThread) {
      Key offered[kPerThread] = {}, least = kNoKey;
      if (source.may_beat(items, threshold)) {
#pragma unroll
        for (unsigned i = 0; i < kPerThread; ++i) {
          offered[i] = at + i * kThreads < end ? source.key(at + i * kThreads, items[i]) : kNoKey;
          if (offered[i] < least) least = offered[i];
        }
      }
      fetch(at + kThreads * kPerThread);
      const unsigned hopeful = __syncthreads_count(least < threshold);
      if (hopeful > 2 * k && k <= kGroups) lower_threshold(least, k);
      while (hopeful > 0 && __syncthreads_or(least < threshold && pile_up(offered, k))) cut(k);
    }
  }

  // Writes k sorted keys, padded with kNoKey.
  __device__ void finish(Key* out, unsigned k) {
    cut(k);
    for (unsigned i = threadIdx.x; i < k; i += kThreads) out[i] = i < count ? keys[i] : kNoKey;
  }

  // The k-th best of the groups' best keys is nearly the k-th best of all, and needs no sort.
  __device__ void lower_threshold(Key least, unsigned k) {
    const Key old = threshold;  // Read any later, it would race with the thread that writes it.
    minima[threadIdx.x] = least;
    __syncthreads();
    if (threadIdx.x < kGroups) {
      for (unsigned i = threadIdx.x + kGroups; i < kThreads; i += kGroups) {
        if (minima[i] < least) least = minima[i];
      }
      minima[threadIdx.x] = least;
    }
    __syncthreads();
    if (threadIdx.x < kGroups && rank_of(minima, kGroups, threadIdx.x) == k - 1 && least < old) {
      threshold = least + 1;
    }
    __syncthreads();
  }

  // Returns whether it is time to cut. Keys that found no room stay in `offered`.
  __device__ bool pile_up(Key (&offered)[kPerThread], unsigned k) {
    bool full = false;
#pragma unroll
    for (unsigned i = 0; i < kPerThread; ++i) {
      if (offered[i] >= threshold) continue;
      const unsigned slot = atomicAdd(&count, 1);
      full |= slot >= max(2 * k, kGroups);
      if (slot >= kCapacity) continue;
      keys[slot] = offered[i];
      offered[i] = kNoKey;
    }
    return full;
  }

  __device__ void cut(unsigned k) {
    const unsigned held = min(count, kCapacity);
    held <= kThreads / 2 ? rank_sort(held) : bitonic_sort(held);
    if (threadIdx.x == 0 && held >= k) {
      count = k;
      threshold = keys[k - 1];
    }
    __syncthreads();
  }

  __device__ void rank_sort(unsigned held) {
    const bool takes_part = threadIdx.x < held;
    const Key key = takes_part ? keys[threadIdx.x] : 0;
    const unsigned rank = takes_part ? rank_of(keys, held, threadIdx.x) : 0;
    __syncthreads();
    if (takes_part) keys[rank] = key;
    __syncthreads();
  }

  __device__ void bitonic_sort(unsigned held) {
    unsigned size = 1;
    while (size < held) size *= 2;
    for (unsigned i = held + threadIdx.x; i < size; i += kThreads) keys[i] = kNoKey;
    __syncthreads();
    for (unsigned run = 2; run <= size; run *= 2) {
      for (unsigned gap = run / 2; gap > 0; gap /= 2) {
        for (unsigned pair = threadIdx.x; pair < size / 2; pair += kThreads) {
          const unsigned low = 2 * pair - (pair & (gap - 1));
          const Key a = keys[low], b = keys[low + gap];
          if ((a > b) == ((low & run) == 0)) {
            keys[low] = b;
            keys[low + gap] = a;
          }
        }
        __syncthreads();
      }
    }
  }
};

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
