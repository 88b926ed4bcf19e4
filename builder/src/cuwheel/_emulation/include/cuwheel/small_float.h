// 16-bit floats, in software. Arithmetic goes through float, which has enough bits that the result
// is rounded correctly.
#pragma once

#include "../cuda_runtime.h"

namespace cuwheel_numbers {

template <int Fraction>
struct Small {
  unsigned short x;

  Small() = default;
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Small(T value) : x(nearest(double(value))) {}
  template <int Other>
  explicit Small(Small<Other> other) : Small(float(other)) {}

  operator float() const {
    if (Fraction == 7) return __uint_as_float(unsigned(x) << 16);
    const unsigned size = (x & 0x7fffu) << 13, sign = (x & 0x8000u) << 16;
    if (size >= kInfinity << 13) return __uint_as_float(sign | size | 0x7f800000);
    // Not by scaling a subnormal float, which is slow, and zero where a library has them flushed.
    if (!(x & kInfinity)) return float(x & 0x3ff) * (sign ? -0x1p-24f : 0x1p-24f);
    return __uint_as_float(sign | (size + (112u << 23)));
  }

  Small& operator+=(Small other) { return *this = float(*this) + float(other); }
  Small& operator-=(Small other) { return *this = float(*this) - float(other); }
  Small& operator*=(Small other) { return *this = float(*this) * float(other); }
  Small& operator/=(Small other) { return *this = float(*this) / float(other); }
  Small& operator++() { return *this += 1; }
  Small& operator--() { return *this -= 1; }
  Small operator++(int) { return std::exchange(*this, float(*this) + 1); }
  Small operator--(int) { return std::exchange(*this, float(*this) - 1); }
  Small operator+() const { return *this; }
  Small operator-() const { return -float(*this); }

 private:
  static constexpr unsigned kInfinity = 0x7fff >> Fraction << Fraction;
  static constexpr int kBias = (1 << (14 - Fraction)) - 1;

  static unsigned short nearest(double value) {
    if (value != value) return 0x7fff;
    const uint64_t bits = __double_as_longlong(value), one = uint64_t(1) << 52;
    const int exponent = int(bits >> 52 & 0x7ff) - 1023 + kBias;
    const int dropped = min(63, 52 - Fraction + max(0, 1 - exponent));
    const uint64_t digits = (bits & (one - 1)) | one, half = uint64_t(1) << (dropped - 1);
    // Ties go to the even number. The leading one, and any carry, add to the exponent.
    const uint64_t rounded = (digits + half - 1 + (digits >> dropped & 1)) >> dropped;
    const uint64_t size = (uint64_t(max(0, exponent - 1)) << Fraction) + rounded;
    return static_cast<unsigned short>((bits >> 63 << 15) | min(size, kInfinity));
  }
};

template <int Fraction>
struct alignas(4) Pair {
  Small<Fraction> x, y;

  Pair() = default;
  Pair(Small<Fraction> low, Small<Fraction> high) : x(low), y(high) {}
  Pair operator-() const { return {-x, -y}; }
  bool operator==(Pair other) const { return x == other.x && y == other.y; }
};

#define CUWHEEL_OPERATOR(op)                          \
  template <int F>                                    \
  Small<F> operator op(Small<F> a, Small<F> b) {      \
    return a op## = b;                                \
  }                                                   \
  template <int F>                                    \
  Pair<F> operator op(Pair<F> a, Pair<F> b) {         \
    return {a.x op b.x, a.y op b.y};                  \
  }                                                   \
  template <int F>                                    \
  Pair<F>& operator op## = (Pair<F> & a, Pair<F> b) { \
    return a = a op b;                                \
  }
CUWHEEL_OPERATOR(+)
CUWHEEL_OPERATOR(-)
CUWHEEL_OPERATOR(*)
CUWHEEL_OPERATOR(/)
#undef CUWHEEL_OPERATOR

}  // namespace cuwheel_numbers

// The functions of one format H, whose pairs are H2, for single values and for pairs.
#define CUWHEEL_SMALL_UNARY(H, H2, name, pair_name, function) \
  inline H name(H a) { return function(float(a)); }           \
  inline H2 pair_name(H2 a) { return {name(a.x), name(a.y)}; }
#define CUWHEEL_SMALL_BINARY(H, H2, name, expression) \
  inline H name(H a, H b) { return expression; }      \
  inline H2 name##2(H2 a, H2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define CUWHEEL_SMALL_COMPARISON(H, H2, name, expression)                                      \
  inline bool __h##name(H a, H b) { return expression; }                                       \
  inline bool __hb##name##2(H2 a, H2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
  inline H2 __h##name##2(H2 a, H2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }
#define CUWHEEL_SMALL_INTEGER(H, half, name, Integer)                           \
  inline H __##name##2##half##_rn(Integer a) { return a; }                      \
  inline Integer __##half##2##name##_rn(H a) { return __float2##name##_rn(a); } \
  inline Integer __##half##2##name##_rz(H a) { return __float2##name##_rz(a); } \
  inline Integer __##half##2##name##_ru(H a) { return __float2##name##_ru(a); } \
  inline Integer __##half##2##name##_rd(H a) { return __float2##name##_rd(a); }

#define CUWHEEL_SMALL_FLOAT(H, H2, half)                                                         \
  inline H __float2##half(float a) { return a; }                                                 \
  inline H __float2##half##_rn(float a) { return a; }                                            \
  inline H __double2##half(double a) { return a; }                                               \
  inline float __##half##2float(H a) { return a; }                                               \
  inline H2 make_##half##2(H a, H b) { return {a, b}; }                                          \
  inline H2 __halves2##half##2(H a, H b) { return {a, b}; }                                      \
  inline H2 __##half##2##half##2(H a) { return {a, a}; }                                         \
  inline H2 __float2##half##2_rn(float a) { return {a, a}; }                                     \
  inline H2 __floats2##half##2_rn(float a, float b) { return {a, b}; }                           \
  inline H2 __float22##half##2_rn(float2 a) { return {a.x, a.y}; }                               \
  inline float2 __##half##22float2(H2 a) { return {a.x, a.y}; }                                  \
  inline H __low2##half(H2 a) { return a.x; }                                                    \
  inline H __high2##half(H2 a) { return a.y; }                                                   \
  inline float __low2float(H2 a) { return a.x; }                                                 \
  inline float __high2float(H2 a) { return a.y; }                                                \
  inline H2 __low2##half##2(H2 a) { return {a.x, a.x}; }                                         \
  inline H2 __high2##half##2(H2 a) { return {a.y, a.y}; }                                        \
  inline H2 __lows2##half##2(H2 a, H2 b) { return {a.x, b.x}; }                                  \
  inline H2 __highs2##half##2(H2 a, H2 b) { return {a.y, b.y}; }                                 \
  inline H2 __lowhigh2highlow(H2 a) { return {a.y, a.x}; }                                       \
  inline short __##half##_as_short(H a) { return short(a.x); }                                   \
  inline unsigned short __##half##_as_ushort(H a) { return a.x; }                                \
  inline H __short_as_##half(short a) { return cuwheel::same_bits<H>(a); }                       \
  inline H __ushort_as_##half(unsigned short a) { return cuwheel::same_bits<H>(a); }             \
  inline bool __hisnan(H a) { return isnan(float(a)); }                                          \
  inline int __hisinf(H a) { return isinf(float(a)) ? (a < 0 ? -1 : 1) : 0; }                    \
  inline H __hfma(H a, H b, H c) { return double(a) * double(b) + double(c); }                   \
  inline H2 __hfma2(H2 a, H2 b, H2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; } \
  inline H2 __h2div(H2 a, H2 b) { return a / b; }                                                \
  inline H __hdiv(H a, H b) { return a / b; }                                                    \
  CUWHEEL_SMALL_INTEGER(H, half, int, int)                                                       \
  CUWHEEL_SMALL_INTEGER(H, half, uint, unsigned)                                                 \
  CUWHEEL_SMALL_BINARY(H, H2, __hadd, a + b)                                                     \
  CUWHEEL_SMALL_BINARY(H, H2, __hsub, a - b)                                                     \
  CUWHEEL_SMALL_BINARY(H, H2, __hmul, (a * b))                                                   \
  CUWHEEL_SMALL_BINARY(H, H2, __hmin, fminf(a, b))                                               \
  CUWHEEL_SMALL_BINARY(H, H2, __hmax, fmaxf(a, b))                                               \
  CUWHEEL_SMALL_COMPARISON(H, H2, eq, a == b)                                                    \
  CUWHEEL_SMALL_COMPARISON(H, H2, ne, a < b || b < a)                                            \
  CUWHEEL_SMALL_COMPARISON(H, H2, lt, a < b)                                                     \
  CUWHEEL_SMALL_COMPARISON(H, H2, le, a <= b)                                                    \
  CUWHEEL_SMALL_COMPARISON(H, H2, gt, a > b)                                                     \
  CUWHEEL_SMALL_COMPARISON(H, H2, ge, a >= b)                                                    \
  CUWHEEL_SMALL_UNARY(H, H2, __hneg, __hneg2, -)                                                 \
  CUWHEEL_SMALL_UNARY(H, H2, __habs, __habs2, fabsf)                                             \
  CUWHEEL_SMALL_UNARY(H, H2, hsqrt, h2sqrt, sqrtf)                                               \
  CUWHEEL_SMALL_UNARY(H, H2, hrsqrt, h2rsqrt, rsqrtf)                                            \
  CUWHEEL_SMALL_UNARY(H, H2, hrcp, h2rcp, __frcp_rn)                                             \
  CUWHEEL_SMALL_UNARY(H, H2, hexp, h2exp, expf)                                                  \
  CUWHEEL_SMALL_UNARY(H, H2, hexp2, h2exp2, exp2f)                                               \
  CUWHEEL_SMALL_UNARY(H, H2, hlog, h2log, logf)                                                  \
  CUWHEEL_SMALL_UNARY(H, H2, hlog2, h2log2, log2f)                                               \
  CUWHEEL_SMALL_UNARY(H, H2, hsin, h2sin, sinf)                                                  \
  CUWHEEL_SMALL_UNARY(H, H2, hcos, h2cos, cosf)                                                  \
  CUWHEEL_SMALL_UNARY(H, H2, htanh, h2tanh, tanhf)                                               \
  CUWHEEL_SMALL_UNARY(H, H2, hfloor, h2floor, floorf)                                            \
  CUWHEEL_SMALL_UNARY(H, H2, hceil, h2ceil, ceilf)                                               \
  CUWHEEL_SMALL_UNARY(H, H2, htrunc, h2trunc, truncf)                                            \
  CUWHEEL_SMALL_UNARY(H, H2, hrint, h2rint, rintf)
