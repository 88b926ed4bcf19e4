// From floating point to integers, and casts that keep the bits.
#pragma once

#include "function.h"

namespace cuwheel CUWHEEL_PRIVATE {

template <class To, class From>
To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// Rounds towards zero, and clamps to the integer's range.
template <class To, class From>
constexpr To saturate(From x) {
  using Limits = std::numeric_limits<To>;
  if (x > From(Limits::min()) && x < From(Limits::max())) return To(x);
  if (x == x) return x > 0 ? Limits::max() : Limits::min();
  return sizeof(To) == 8 || sizeof(From) == 8 ? To(To(1) << (8 * sizeof(To) - 1)) : 0;
}

template <class To, class From>
To to_integer(From x, Rounding rounding) {
  if (rounding == Rounding::rn) return saturate<To>(rint(x));
  if (rounding == Rounding::rz) return saturate<To>(x);
  return saturate<To>(rounding == Rounding::ru ? ceil(x) : floor(x));
}

}  // namespace cuwheel CUWHEEL_PRIVATE

#define CUWHEEL_TO_INTEGER(mode, name, To)                      \
  inline To __float2##name##_##mode(float x) {                  \
    return cuwheel::to_integer<To>(x, cuwheel::Rounding::mode); \
  }                                                             \
  inline To __double2##name##_##mode(double x) {                \
    return cuwheel::to_integer<To>(x, cuwheel::Rounding::mode); \
  }
CUWHEEL_EACH_ROUNDING(CUWHEEL_TO_INTEGER, int, int)
CUWHEEL_EACH_ROUNDING(CUWHEEL_TO_INTEGER, uint, unsigned)
CUWHEEL_EACH_ROUNDING(CUWHEEL_TO_INTEGER, ll, long long)
CUWHEEL_EACH_ROUNDING(CUWHEEL_TO_INTEGER, ull, unsigned long long)
#undef CUWHEEL_TO_INTEGER

inline int __float_as_int(float x) { return cuwheel::same_bits<int>(x); }
inline unsigned __float_as_uint(float x) { return cuwheel::same_bits<unsigned>(x); }
inline float __int_as_float(int x) { return cuwheel::same_bits<float>(x); }
inline float __uint_as_float(unsigned x) { return cuwheel::same_bits<float>(x); }
inline long long __double_as_longlong(double x) { return cuwheel::same_bits<long long>(x); }
inline double __longlong_as_double(long long x) { return cuwheel::same_bits<double>(x); }
inline int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return int(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return cuwheel::same_bits<double>(uint64_t(high) << 32 | unsigned(low));
}
