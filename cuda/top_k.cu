#include "top_k.cuh"

#include "runtime.h"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 512;
constexpr unsigned kPerThread = 2;
constexpr unsigned kStep = kThreads * kPerThread;
constexpr unsigned kCapacity = 4096;
static_assert(2 * kMaxSelect + kStep <= kCapacity && kStep / 2 + kStep <= kCapacity);

// The k smallest keys of a stream, in shared memory. Keys that beat the bar pile up and are cut
// back to k now and then. Every thread of the block makes every call.
struct BlockTopK {
  Key keys[kCapacity];
  Key bar;
  unsigned count;

  // Starts from k sorted keys, or from none.
  __device__ void start(const Key* sorted, unsigned k) {
    for (unsigned i = threadIdx.x; sorted && i < k; i += kThreads) keys[i] = sorted[i];
    if (threadIdx.x == 0) {
      count = sorted ? k : 0;
      bar = sorted ? sorted[k - 1] : kNoKey;
    }
    __syncthreads();
  }

  // Offers key_at(begin) to key_at(end - 1).
  template <class KeyAt>
  __device__ void offer(size_t begin, size_t end, unsigned k, KeyAt key_at) {
    const unsigned limit = max(2 * k, kStep / 2);
    for (size_t first = begin; first < end; first += kStep) {
      Key offered[kPerThread];
#pragma unroll
      for (unsigned i = 0; i < kPerThread; ++i) {
        const size_t at = first + i * kThreads + threadIdx.x;
        offered[i] = at < end ? key_at(at) : kNoKey;
      }
      bool full = false;
#pragma unroll
      for (unsigned i = 0; i < kPerThread; ++i) {
        if (offered[i] >= bar) continue;
        const unsigned slot = atomicAdd(&count, 1);
        keys[slot] = offered[i];
        full |= slot >= limit;
      }
      if (__syncthreads_or(full)) cut(k);
    }
  }

  // Writes k sorted keys, padded with kNoKey.
  __device__ void finish(Key* out, unsigned k) {
    cut(k);
    for (unsigned i = threadIdx.x; i < k; i += kThreads) out[i] = i < count ? keys[i] : kNoKey;
  }

  __device__ void cut(unsigned k) {
    const unsigned held = count;
    unsigned size = 1;
    while (size < held) size *= 2;
    for (unsigned i = held + threadIdx.x; i < size; i += kThreads) keys[i] = kNoKey;
    __syncthreads();
    bitonic_sort(size);
    if (threadIdx.x == 0 && held >= k) {
      count = k;
      bar = keys[k - 1];
    }
    __syncthreads();
  }

  __device__ void bitonic_sort(unsigned size) {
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

__global__ void __launch_bounds__(kThreads)
    shortlist_kernel(ScoreChunk chunk, const Key* taken, Shortlists lists) {
  __shared__ BlockTopK top;
  const size_t slice = blockIdx.x, query = blockIdx.y;
  const auto k = static_cast<unsigned>(lists.k);
  Key* const list = lists.keys + (query * lists.slices + slice) * k;
  const float* const scores = chunk.scores + query * chunk.rows;
  const Key last_taken = taken ? taken[(query + 1) * kMaxSelect - 1] : 0;

  top.start(chunk.first_id == 0 ? nullptr : list, k);
  top.offer(chunk.rows * slice / lists.slices, chunk.rows * (slice + 1) / lists.slices, k,
            [=](size_t row) {
              const auto id = static_cast<std::uint32_t>(chunk.first_id + row);
              const Key key = make_key(chunk.kind, scores[row], id);
              return key > last_taken && (!chunk.mask || chunk.mask[id]) ? key : Key{kNoKey};
            });
  top.finish(list, k);
}

__global__ void __launch_bounds__(kThreads) merge_kernel(Shortlists lists, Key* best) {
  __shared__ BlockTopK top;
  const size_t query = blockIdx.x;
  const auto k = static_cast<unsigned>(lists.k);
  const Key* const keys = lists.keys + query * lists.slices * k;

  top.start(keys, k);
  top.offer(k, lists.slices * k, k, [=](size_t i) { return keys[i]; });
  top.finish(best + query * k, k);
}

}  // namespace

void launch_shortlist(ScoreChunk chunk, const Key* taken, Shortlists lists, cudaStream_t stream) {
  const dim3 blocks(static_cast<unsigned>(lists.slices), static_cast<unsigned>(lists.queries));
  shortlist_kernel<<<blocks, kThreads, 0, stream>>>(chunk, taken, lists);
  check(cudaGetLastError(), "launch the selection kernel");
}

void launch_merge(Shortlists lists, Key* best, cudaStream_t stream) {
  merge_kernel<<<static_cast<unsigned>(lists.queries), kThreads, 0, stream>>>(lists, best);
  check(cudaGetLastError(), "launch the merging kernel");
}

}  // namespace ck::cuda
