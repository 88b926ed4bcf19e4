// From a coordinate to the texels along one axis of a texture, in the GPU's fixed point.
#pragma once

#include "blend.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

constexpr int kBorder = -1;

// The two texels that a filter reads, and the weight of the second.
struct Span {
  int index[2], fraction;
};

// The product with 2^bits, rounded down. NaN and subnormal numbers count as 0, and those of 2^24 or
// more, which are all even, as 2^24. It reads the bits, so that fast mathematics cannot change it.
CUWHEEL_INLINE int64_t to_fixed(float value, int bits) {
  const uint32_t word = float_bits(value), size = word & 0x7fffffff;
  if (__builtin_expect(size - 0x00800000 >= 0x4b000000, 0)) {
    if (size < 0x00800000 || size > 0x7f800000) return 0;
    value = word >> 31 ? -0x1p24f : 0x1p24f;
  }
  const float scaled = value * float(1 << bits);
  const auto whole = int64_t(scaled);
  return whole - (scaled < float(whole));
}

// A level of detail in 256ths, rounded towards zero.
inline int64_t fixed_level(float level) {
  return level < 0 ? -to_fixed(-level, 8) : to_fixed(level, 8);
}

template <class T>
constexpr T between(T value, T low, T high) {
  return value < low ? low : value > high ? high : value;
}

struct Axis {
  cudaTextureAddressMode mode;
  int precision;  // The bits kept of a normalised coordinate's fraction, or else 0.

  // In 512ths of a texel. Wrapping leaves it within the size, and mirroring within twice that.
  CUWHEEL_INLINE int position(float coordinate, int size) const {
    if (!precision) return int(between<int64_t>(to_fixed(coordinate, 9), -(1 << 28), 1 << 28));
    return scale(to_fixed(coordinate, precision), size);
  }

  CUWHEEL_INLINE int scale(int64_t part, int size) const {
    const int64_t one = int64_t(1) << precision;
    if (mode == cudaAddressModeWrap) part &= one - 1;
    if (mode == cudaAddressModeMirror) part &= 2 * one - 1;
    return int(between(part, -2 * one, 2 * one) * size >> (precision - 9));
  }

  CUWHEEL_INLINE int resolve(int index, int size) const {
    if (__builtin_expect(unsigned(index) < unsigned(size), 1)) return index;
    if (mode == cudaAddressModeClamp) return index < 0 ? 0 : size - 1;
    if (mode == cudaAddressModeBorder) return kBorder;
    if (mode == cudaAddressModeWrap) return index < 0 ? size - 1 : 0;
    return index < 0 || index == 2 * size ? 0 : 2 * size - 1 - index;
  }

  CUWHEEL_INLINE int nearest(int position, int size) const { return resolve(position >> 9, size); }

  // The indices may be outside the texture.
  static Span around(int position) {
    const int centred = ((position + 1) >> 1) - kWhole / 2;
    return {{centred >> 8, (centred >> 8) + 1}, centred & (kWhole - 1)};
  }

  CUWHEEL_INLINE Span span(int position, int size) const {
    const Span found = around(position);
    const int low = resolve(found.index[0], size), high = resolve(found.index[1], size);
    return {{low, high}, mode == cudaAddressModeClamp && low == high ? 0 : found.fraction};
  }
};

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE
