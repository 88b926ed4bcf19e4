// What the bytes of a texel mean. A fetch gives 32 bits a channel, whatever type the kernel names.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "channels.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

enum class Encoding : uint8_t {
  // Integers, which are never filtered.
  kInt32,
  kUint16,
  kInt16,
  kUint8,
  kInt8,
  // Integers that are read as fractions.
  kUnorm16,
  kSnorm16,
  kUnorm8,
  kSnorm8,
  // Those that are filtered in floating point.
  kSrgb,
  kHalf,
  kFloat,
};

struct Texel {
  uint32_t channel[4];
};

template <class T>
CUWHEEL_INLINE T load_as(const void* memory) {
  T value;
  memcpy(&value, memory, sizeof value);
  return value;
}
CUWHEEL_INLINE uint32_t float_bits(float value) { return load_as<uint32_t>(&value); }

inline Encoding encoding_of(cudaChannelFormatDesc format, const cudaTextureDesc& how, int channel) {
  if (format.f == cudaChannelFormatKindFloat) {
    return format.x == 32 ? Encoding::kFloat : Encoding::kHalf;
  }
  if (format.x == 32) return Encoding::kInt32;
  const bool fraction = how.readMode == cudaReadModeNormalizedFloat;
  const auto first = fraction ? Encoding::kUnorm16 : Encoding::kUint16;
  const auto found =
      Encoding(int(first) + 2 * (format.x == 8) + (format.f == cudaChannelFormatKindSigned));
  const bool alpha = channel && channel == channel_count(format) - 1;
  return found == Encoding::kUnorm8 && how.sRGB && !alpha ? Encoding::kSrgb : found;
}

// The GPU holds each sRGB value as an 8-bit multiple of two to this power.
inline int srgb_exponent(int code) {
  return -14 + (code >= 32) + (code >= 48) + (code >= 64) + (code >= 96) + (code >= 136) +
         (code >= 184) + (code >= 248);
}

inline float srgb_value(int code) {
  static const struct Table {
    float values[256];
    Table() {
      for (int i = 0; i < 256; ++i) {
        const double c = i / 255.0;
        const double exact = c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4);
        values[i] = float(ldexp(round(ldexp(exact, -srgb_exponent(i))), srgb_exponent(i)));
      }
    }
  } table;
  return table.values[code];
}

inline uint32_t widen_half(uint32_t half) {
  const uint32_t sign = (half & 0x8000) << 16, size = half & 0x7fff;
  if (size < 0x400) return sign | float_bits(float(size) * 0x1p-24f);
  return sign | ((size << 13) + ((size < 0x7c00 ? 112u : 224u) << 23));
}

CUWHEEL_INLINE int32_t stored(Encoding encoding, const char* texel, int channel) {
  switch (encoding) {
    case Encoding::kInt32:
    case Encoding::kFloat:
      return load_as<int32_t>(texel + 4 * channel);
    case Encoding::kUint16:
    case Encoding::kUnorm16:
    case Encoding::kHalf:
      return load_as<uint16_t>(texel + 2 * channel);
    case Encoding::kInt16:
    case Encoding::kSnorm16:
      return load_as<int16_t>(texel + 2 * channel);
    case Encoding::kInt8:
    case Encoding::kSnorm8:
      return load_as<int8_t>(texel + channel);
    default:
      return load_as<uint8_t>(texel + channel);
  }
}

// The integer that stands for 1.
constexpr int unit_of(Encoding fraction) {
  return (fraction <= Encoding::kSnorm16 ? 65535 : 255) >>
         (fraction == Encoding::kSnorm16 || fraction == Encoding::kSnorm8);
}

// In double, the product is right even if the project allows fast mathematics.
CUWHEEL_INLINE uint32_t fraction_bits(int value, int unit) {
  return float_bits(float((value < -unit ? -unit : value) * (1.0 / unit)));
}

inline uint32_t decode(Encoding encoding, const char* texel, int channel) {
  const int32_t value = stored(encoding, texel, channel);
  if (encoding < Encoding::kUnorm16 || encoding == Encoding::kFloat) return value;
  if (encoding == Encoding::kHalf) return widen_half(value);
  if (encoding == Encoding::kSrgb) return float_bits(srgb_value(value));
  return fraction_bits(value, unit_of(encoding));
}

// A channel of the border colour, which the GPU first narrows to the texture's own format.
inline uint32_t encode_border(Encoding encoding, float value) {
  const uint32_t bits = float_bits(value), size = bits & 0x7fffffff;
  if (encoding < Encoding::kUnorm16 || encoding == Encoding::kFloat) return bits;
  if (encoding == Encoding::kHalf) {
    const uint32_t sign = bits >> 16 & 0x8000;
    if (size >= 0x7f800000) return sign | 0x7c00 | (size & 0x7fffff) >> 13;
    if (size >= 0x47800000) return sign | 0x7bff;
    return sign |
           (size < 0x38800000 ? uint32_t(fabsf(value) * 0x1p24f) : (size >> 13) - (112 << 10));
  }
  const bool is_signed = encoding == Encoding::kSnorm16 || encoding == Encoding::kSnorm8;
  if (size > 0x7f800000 || (value < 0 && !is_signed)) return 0;
  double part = fmin(fabs(value), 1);
  if (encoding == Encoding::kSrgb) {
    part = part <= 0.0031308 ? part * 12.92 : 1.055 * pow(part, 1 / 2.4) - 0.055;
    return uint32_t(255 * part + 0.5);
  }
  // It is cut to four bits more than the format has, and scaled from there. Ties go down.
  const int unit = unit_of(encoding);
  const int fixed = int(part * (unit + 1) * 16), whole = (fixed - fixed / (unit + 1) + 7) >> 4;
  return value < 0 ? -whole : whole;
}

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE
