// The bits of floating-point formats that are narrower than float.
#pragma once

#include "conversions.h"
#include "min_max.h"

namespace cuwheel CUWHEEL_PRIVATE {

// The bits of a value's size, as if the format's exponent had no upper limit.
template <int Exponent, int Fraction>
uint64_t encode_size(double value, Rounding rounding = Rounding::rn) {
  if (value == 0) return 0;
  const uint64_t bits = same_bits<uint64_t>(value), one = uint64_t(1) << 52;
  const int exponent = int(bits >> 52 & 0x7ff) - 1023 + (1 << (Exponent - 1)) - 1;
  const int dropped = ::min(63, 52 - Fraction + ::max(0, 1 - exponent));
  const uint64_t digits = (bits & (one - 1)) | one, unit = uint64_t(1) << dropped;
  uint64_t added = rounding == (value < 0 ? Rounding::rd : Rounding::ru) ? unit - 1 : 0;
  if (rounding == Rounding::rn) added = unit / 2 - 1 + (digits >> dropped & 1);
  // The leading one, and any carry, add to the exponent.
  return (uint64_t(::max(0, exponent - 1)) << Fraction) + ((digits + added) >> dropped);
}

// With an odd last bit in place of those lost, a second rounding gives what a single one would.
inline double odd_sum(double a, double b) {
  const double sum = a + b, part = sum - a, error = (a - (sum - part)) + (b - part);
  if (!(fabs(error) > 0)) return sum;
  return same_bits<double>((same_bits<uint64_t>(sum) - ((error < 0) != (sum < 0))) | 1);
}

template <class T>
double odd_double(T value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return odd_sum(double(value & ~T(0xffffffff)), double(value & 0xffffffff));
  } else {
    return double(value);
  }
}

template <int Fraction>
struct Bits16 {
  static constexpr unsigned kInfinity = 0x7fff >> Fraction << Fraction;

  static unsigned short encode(double value, Rounding rounding) {
    if (value != value) return 0x7fff;
    const bool overflows = rounding == Rounding::rn || isinf(value) ||
                           rounding == (value < 0 ? Rounding::rd : Rounding::ru);
    const uint64_t size = encode_size<15 - Fraction, Fraction>(value, rounding);
    return static_cast<unsigned short>((signbit(value) ? 0x8000 : 0) |
                                       ::min(size, kInfinity - !overflows));
  }

  static float decode(unsigned bits) {
    if (Fraction == 7) return same_bits<float>(bits << 16);
    const unsigned size = (bits & 0x7fff) << 13, sign = (bits & 0x8000) << 16;
    if (size >= kInfinity << 13) return same_bits<float>(sign | size | 0x7f800000);
    // Not by scaling a subnormal float, which is slow, and zero where a library has them flushed.
    if (!(bits & kInfinity)) return float(bits & 0x3ff) * (sign ? -0x1p-24f : 0x1p-24f);
    return same_bits<float>(sign | (size + (112u << 23)));
  }
};

// For __half and __nv_bfloat16, whose own conversions a project can switch off.
template <class H>
float widen(H value) {
  return Bits16<H::cuwheel_fraction>::decode(value.x);
}
template <class H, class T>
H narrow(T value, Rounding rounding = Rounding::rn) {
  return same_bits<H>(Bits16<H::cuwheel_fraction>::encode(odd_double(value), rounding));
}

}  // namespace cuwheel CUWHEEL_PRIVATE
