// The arithmetic of the GPU's filter, to the bit. These rules were fitted to an H200's answers.
//
// It sums four texels at a time, with weights in 256ths. Integers are summed to 16 bits. Floats are
// first cut to a fixed point that the largest of the four sets.
#pragma once

#include "texels.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

constexpr int kWhole = 256;

constexpr int share(int weight, int fraction) { return (weight * fraction + kWhole / 2) >> 8; }

// Two rows of two. A texel that takes no part is null. One whose weight was only rounded to 0 is
// not, as its infinity or NaN still spreads.
struct Quad {
  const char* texel[4];
  int weight[4];

  // The weights always add up to `total`.
  void weigh(int total, int across, int down) {
    const int right = share(total, across), left = total - right;
    weight[0] = share(left, kWhole - down);
    weight[3] = share(right, down);
    weight[1] = right - weight[3];
    weight[2] = left - weight[0];
  }
};

inline uint32_t blend_fractions(Encoding encoding, const Quad* quads, int count, int channel) {
  int sum = 0;
  for (const Quad* quad = quads; quad < quads + count; ++quad) {
    for (int i = 0; i < 4; ++i) {
      if (quad->texel[i]) sum += quad->weight[i] * stored(encoding, quad->texel[i], channel);
    }
  }
  if (encoding == Encoding::kUnorm8) return fraction_bits(share(sum, 257), 65535);
  if (encoding == Encoding::kUnorm16) return fraction_bits(share(sum, 1), 65535);
  if (encoding == Encoding::kSnorm16) return fraction_bits(share(sum, 1), 32767);
  return fraction_bits(sum + (((sum >> 4) + (sum >> 12) + 4) >> 3), 32767);
}

CUWHEEL_INLINE double power_of_two(int exponent) {
  const uint64_t bits = uint64_t(exponent + 1023) << 52;
  return load_as<double>(&bits);
}

// Ties go away from zero. Single precision has no subnormal results, but half precision has.
template <bool Single>
CUWHEEL_INLINE uint32_t round_blend(double sum) {
  if (!Single && fabs(sum) < 0x1p-14) return float_bits(float(round(sum * 0x1p24) * 0x1p-24));
  constexpr uint64_t last = uint64_t(1) << (Single ? 29 : 42);
  const uint64_t bits = (load_as<uint64_t>(&sum) + last / 2) & -last;
  const double rounded = load_as<double>(&bits);
  return fabs(rounded) < 0x1p-126 ? uint32_t(bits >> 63) << 31 : float_bits(float(rounded));
}

template <Encoding Format>
uint32_t blend_floats(const Quad* quads, int count, int channel) {
  constexpr int kKept = Format == Encoding::kFloat ? 28 : Format == Encoding::kHalf ? 15 : 8;
  constexpr uint32_t kSign = 0x80000000, kNan = Format == Encoding::kHalf ? 0x7fffe000 : 0x7fffffff;
  int64_t total = 0;
  int total_exponent = 0;              // Exponents are biased, as in a float.
  uint32_t zero = kSign, special = 0;  // Only negative zeros sum to one.
  for (const Quad* quad = quads; quad < quads + count; ++quad) {
    float values[4] = {};
    int top = 0;
    for (int i = 0; i < 4; ++i) {
      if (!quad->texel[i]) continue;
      const uint32_t bits = decode(Format, quad->texel[i], channel);
      int exponent = bits >> 23 & 255;
      if (exponent || !(bits & kSign)) zero = 0;
      if (__builtin_expect(exponent == 255, 0)) {
        special = bits << 9 || (special && special != bits) ? kNan : bits;
      } else if (exponent && quad->weight[i]) {
        if (Format == Encoding::kSrgb) {
          exponent = srgb_exponent(stored(Format, quad->texel[i], channel)) + 127 + kKept - 1;
        }
        values[i] = load_as<float>(&bits);
        top = exponent > top ? exponent : top;
      }
    }
    const double scale = power_of_two(127 + kKept - 1 - top);
    int64_t sum = 0;
    for (int i = 0; i < 4; ++i) sum += int64_t(values[i] * scale) * quad->weight[i];
    // The running total has an exponent that is a multiple of 4.
    const auto shifted = [](int64_t value, int by) { return value >> (by < 63 ? by : 63); };
    const int own = top & ~3, larger = own > total_exponent ? own : total_exponent;
    total = shifted(total, larger - total_exponent) + shifted(sum * (1 << (top & 3)), larger - own);
    total_exponent = larger;
  }
  if (special) return special;
  const double exact = double(total) * power_of_two(total_exponent - 127 - (kKept - 1) - 8);
  return round_blend<Format == Encoding::kFloat>(exact) | zero;
}

inline uint32_t blend(Encoding encoding, const Quad* quads, int count, int channel) {
  switch (encoding) {
    case Encoding::kFloat:
      return blend_floats<Encoding::kFloat>(quads, count, channel);
    case Encoding::kHalf:
      return blend_floats<Encoding::kHalf>(quads, count, channel);
    case Encoding::kSrgb:
      return blend_floats<Encoding::kSrgb>(quads, count, channel);
    default:
      return blend_fractions(encoding, quads, count, channel);
  }
}

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE
