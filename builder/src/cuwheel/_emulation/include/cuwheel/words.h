// Shuffling a value of any size.
#pragma once

#include "synchronise.h"

namespace cuwheel CUWHEEL_PRIVATE {

// `shuffle` moves eight bytes.
template <class T, class Shuffle>
CUWHEEL_INLINE T by_words(T value, Shuffle shuffle) {
  char* bytes = reinterpret_cast<char*>(&value);
  for (size_t at = 0; at < sizeof value; at += 8) {
    const size_t count = sizeof value - at < 8 ? sizeof value - at : 8;
    unsigned long long word = 0;
    memcpy(&word, bytes + at, count);
    word = shuffle(word);
    memcpy(bytes + at, &word, count);
  }
  return value;
}

template <class T>
CUWHEEL_INLINE T from_lane(unsigned mask, const T& value, unsigned lane, Site site) {
  return by_words(value, [=](auto word) { return __shfl_sync(mask, word, int(lane), 32, site); });
}

inline unsigned rank_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

constexpr unsigned lowest_lanes(unsigned count) { return count < 32 ? (1u << count) - 1 : ~0u; }

}  // namespace cuwheel CUWHEEL_PRIVATE
