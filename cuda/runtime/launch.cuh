// Kernels with a thread for each item, and small pieces that they share.
#pragma once

#include "cuda/runtime/backend.h"

namespace ck::cuda {

constexpr unsigned kWarp = 32, kAllLanes = 0xffffffffu, kItemThreads = 256;

using Word = unsigned long long;  // What the 64-bit atomics take.

// The items of one launch.
struct Items {
  Index first, end;

  // It may be past the end.
  __device__ Index mine() const { return first + Index{blockIdx.x} * kItemThreads + threadIdx.x; }
};

// Runs kernel(items, arguments...) over `count` items that each touch about `cost` elements.
template <class... Parameters, class... Arguments>
void launch_items(CudaGpu& gpu, const char* action, Index count, Index cost,
                  void (*kernel)(Items, Parameters...), const Arguments&... arguments) {
  const cudaStream_t stream = gpu.stream();
  launch_in_runs(pieces(count, kItemThreads), cost * kItemThreads, action,
                 [&](Index first, unsigned blocks) {
                   const Items items{first * kItemThreads, count};
                   kernel<<<blocks, kItemThreads, 0, stream>>>(items, arguments...);
                 });
}

// Reads what other threads may be changing.
template <class T>
__device__ T peek(const T* address) {
  return *static_cast<const volatile T*>(address);
}

constexpr unsigned kCacheLine = 128;

// Starts to bring a line into the second-level cache.
__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// The last of `count` ascending starts that is at most `item`. The first is 0.
template <class T>
__device__ unsigned owner_of(const T* starts, unsigned count, T item) {
  unsigned low = 0;
  while (count > 1) {
    const unsigned half = count / 2;
    if (starts[low + half] <= item) low += half;
    count -= half;
  }
  return low;
}

// The sum over this lane and those before it. The whole warp calls it.
template <class T>
__device__ T sum_through_lane(T value) {
  for (unsigned gap = 1; gap < kWarp; gap *= 2) {
    const T other = __shfl_up_sync(kAllLanes, value, gap);
    if (threadIdx.x % kWarp >= gap) value += other;
  }
  return value;
}

}  // namespace ck::cuda
