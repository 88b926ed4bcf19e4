// Extremes of any type, and sums of integers. Each element becomes an int64 key, so that one loop
// serves them all, and the order in which keys are merged does not change the result.
#pragma once

#include "core/runtime/backend.h"

namespace ck {

constexpr bool is_float_sum(const Reduction& work) {
  return work.fold == Fold::sum && is_float(work.dtype);
}

// A float's bits as an integer in the same order, with both zeros at 0.
template <class Bits, class T>
CK_HOST_DEVICE std::int64_t float_key(T value, Bits infinity, std::int64_t flip) {
  const auto bits = same_bits<Bits>(value);
  constexpr auto kSizeMask = static_cast<Bits>((std::uint64_t{1} << (8 * sizeof(Bits) - 1)) - 1);
  const auto size = static_cast<Bits>(bits & kSizeMask);
  const std::int64_t key = bits < 0 ? -size : size;
  return size > infinity ? INT64_MAX : key ^ flip;
}

// The wanted element has the highest key. As in NumPy, a NaN is both the maximum and the minimum.
template <class T>
CK_HOST_DEVICE std::int64_t key_of(T value, Fold fold) {
  const std::int64_t flip = fold == Fold::min || fold == Fold::argmin ? -1 : 0;
  if constexpr (std::is_same_v<T, Half>) {
    return float_key<std::int16_t>(value, 0x7c00, flip);
  } else if constexpr (std::is_same_v<T, float>) {
    return float_key<std::int32_t>(value, 0x7f800000, flip);
  } else if constexpr (std::is_same_v<T, double>) {
    return float_key<std::int64_t>(value, std::int64_t{0x7ff} << 52, flip);
  } else {
    return cast<std::int64_t>(value) ^ flip;
  }
}

// The sum so far, or the highest key so far and its first position.
struct Folded {
  std::int64_t key;
  Index at;
};

CK_HOST_DEVICE inline Folded nothing_folded(Fold fold) {
  return {fold == Fold::sum ? 0 : INT64_MIN, INT64_MAX};
}

CK_HOST_DEVICE inline Folded merge(Fold fold, Folded a, Folded b) {
  if (fold == Fold::sum) {
    return {static_cast<std::int64_t>(static_cast<std::uint64_t>(a.key) + b.key), 0};
  }
  return b.key > a.key || (b.key == a.key && b.at < a.at) ? b : a;
}

CK_HOST_DEVICE inline void write_result(const Reduction& work, Index outer, Index col, Folded all) {
  const Index place = outer * work.inner + col;
  if (work.fold != Fold::max && work.fold != Fold::min) {
    static_cast<std::int64_t*>(work.out)[place] = work.fold == Fold::sum ? all.key : all.at;
    return;
  }
  const auto size = static_cast<Index>(item_size(work.dtype));
  const Index source = (outer * work.length + all.at) * work.inner + col;
  for (Index byte = 0; byte < size; ++byte) {
    static_cast<char*>(work.out)[place * size + byte] =
        static_cast<const char*>(work.in)[source * size + byte];
  }
}

}  // namespace ck
