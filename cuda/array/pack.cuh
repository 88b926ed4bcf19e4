// Neighbouring elements that one thread loads, computes and stores together.
#pragma once

#include "cuda/runtime/backend.h"

namespace ck::cuda {

template <class T, int kCount>
struct alignas(sizeof(T) * kCount) Pack {
  T items[kCount];
};

template <class To, class From, int kCount>
__device__ Pack<To, kCount> cast_pack(Pack<From, kCount> from) {
  Pack<To, kCount> to;
#pragma unroll
  for (int i = 0; i < kCount; ++i) to.items[i] = cast<To>(from.items[i]);
  return to;
}

template <int kCount, class T>
__device__ Pack<T, kCount> repeat(T value) {
  Pack<T, kCount> pack;
#pragma unroll
  for (int i = 0; i < kCount; ++i) pack.items[i] = value;
  return pack;
}

template <class T, int kCount>
__device__ bool is_whole_pack(const T* data, Index left) {
  return left >= kCount && reinterpret_cast<std::uintptr_t>(data) % sizeof(Pack<T, kCount>) == 0;
}

// Past the `left` elements that there are, the first is read again.
template <int kCount, class T>
__device__ Pack<T, kCount> load(const T* from, Index step, Index left) {
  if (step == 1 && is_whole_pack<T, kCount>(from, left)) {
    return *reinterpret_cast<const Pack<T, kCount>*>(from);
  }
  Pack<T, kCount> pack;
#pragma unroll
  for (int i = 0; i < kCount; ++i) pack.items[i] = from[i < left ? i * step : 0];
  return pack;
}

template <class T, int kCount>
__device__ void store(T* to, Index left, Pack<T, kCount> pack) {
  if (is_whole_pack<T, kCount>(to, left)) {
    *reinterpret_cast<Pack<T, kCount>*>(to) = pack;
    return;
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    if (i < left) to[i] = pack.items[i];
  }
}

}  // namespace ck::cuda
