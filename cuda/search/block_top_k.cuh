#pragma once

#include "cuda/search/top_k.cuh"

namespace ck::cuda {

// The place of keys[at] among the first `count`, once they are sorted.
__device__ inline unsigned rank_of(const Key* keys, unsigned count, unsigned at) {
  const Key key = keys[at];
  unsigned rank = 0;
#pragma unroll 8
  for (unsigned i = 0; i < count; ++i) rank += keys[i] < key || (i < at && keys[i] == key);
  return rank;
}

// The k smallest keys of a stream, in shared memory. Keys that beat the threshold pile up and are
// cut back to k now and then. Every thread of the block makes every call but push().
struct BlockTopK {
  static constexpr unsigned kThreads = 512, kPerThread = 8, kCapacity = 4096, kGroups = 128;
  static_assert(2 * kMaxSelect < kCapacity);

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

  // One thread's way to add a key, with no barrier. Returns whether it is time to cut, which leaves
  // room for half of the capacity.
  __device__ bool push(Key key) {
    const unsigned slot = atomicAdd(&count, 1);
    keys[slot] = key;
    return slot >= kCapacity / 2;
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

}  // namespace ck::cuda
