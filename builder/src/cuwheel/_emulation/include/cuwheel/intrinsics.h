// The mathematics that CUDA adds to the C library's. The fast approximations are exact here.
#pragma once

#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include <limits>
#include <type_traits>

#include "qualifiers.h"

namespace cuwheel CUWHEEL_PRIVATE {

constexpr double kPi = 3.14159265358979323846;

template <class To, class From>
To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// A whole number as an integer, clamped to its range.
template <class To, class From>
To saturate(From whole) {
  using Limits = std::numeric_limits<To>;
  if (whole != whole)
    return sizeof(To) == 8 || sizeof(From) == 8 ? To(To(1) << (8 * sizeof(To) - 1)) : 0;
  if (whole <= From(Limits::min())) return Limits::min();
  return whole >= From(Limits::max()) ? Limits::max() : To(whole);
}

template <class A, class B>
using Common = std::enable_if_t<(std::is_arithmetic_v<A> || std::is_enum_v<A>) &&
                                    (std::is_arithmetic_v<B> || std::is_enum_v<B>),
                                decltype(A() + B())>;

// Exact at the multiples of a half.
inline double sin_of_half_turns(double x) {
  const double turn = remainder(x, 2), size = fabs(turn);
  return copysign(sin(kPi * (size > 0.5 ? 1 - size : size)), turn);
}
inline double cos_of_half_turns(double x) {
  const double size = fabs(remainder(x, 2));
  return size < 0.25 ? cos(kPi * size) : sin(kPi * (0.5 - size));
}

// By Newton's method on the logarithm, which is concave, from a start that is never too low.
inline double inverse_erfc(double y) {
  if (y > 1) return -inverse_erfc(2 - y);
  if (!(y > 0)) return y == 0 ? INFINITY : NAN;
  double x = sqrt(-log(y));
  for (int i = 0; i < 7; ++i) x += log(erfc(x) / y) * erfc(x) / exp(-x * x) * sqrt(kPi) / 2;
  return x;
}
inline double inverse_erf(double y) {
  if (fabs(y) > 0.5) return copysign(inverse_erfc(1 - fabs(y)), y);
  double x = 0;  // Here, 1 - y would lose the digits of a small y.
  for (int i = 0; i < 6; ++i) x += (y - erf(x)) * exp(x * x) * sqrt(kPi) / 2;
  return x;
}

// The volatile copies keep the compiler from moving the arithmetic past a change of mode.
template <class Result, class Operation, class T>
Result rounded(int mode, Operation operation, T first, T second = 0, T third = 0) {
  if (mode == FE_TONEAREST) return operation(first, second, third);
  const int before = fegetround();
  fesetround(mode);
  const volatile T a = first, b = second, c = third;
  const volatile Result result = operation(a, b, c);
  fesetround(before);
  return result;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

template <class A, class B, class T = cuwheel::Common<A, B>>
constexpr T min(A a, B b) {
  return T(b) < T(a) || a != a ? T(b) : T(a);
}
template <class A, class B, class T = cuwheel::Common<A, B>>
constexpr T max(A a, B b) {
  return T(a) < T(b) || a != a ? T(b) : T(a);
}
// After `using namespace std`, these win over the standard's, which would return a NaN.
// The empty pack keeps them out of a call that names a type, as max<float>(a, b) does.
#define CUWHEEL_BEFORE_STD(name, T) \
  template <int...>                 \
  constexpr T name(T a, T b) {      \
    return name<T, T, T>(a, b);     \
  }
CUWHEEL_BEFORE_STD(min, float)
CUWHEEL_BEFORE_STD(max, float)
CUWHEEL_BEFORE_STD(min, double)
CUWHEEL_BEFORE_STD(max, double)
#undef CUWHEEL_BEFORE_STD

// As templates, these give way to a C library or a project that has the function too.
#define CUWHEEL_FUNCTION(Result, name, parameters, expression) \
  template <class = void>                                      \
  Result name parameters {                                     \
    return expression;                                         \
  }
#define CUWHEEL_REAL(name, expression)                        \
  CUWHEEL_FUNCTION(double, name, (double x), expression)      \
  CUWHEEL_FUNCTION(float, name, (float x), float(expression)) \
  CUWHEEL_FUNCTION(float, name##f, (float x), float(expression))
#define CUWHEEL_MIN_MAX(prefix, T)                        \
  CUWHEEL_FUNCTION(T, prefix##min, (T a, T b), min(a, b)) \
  CUWHEEL_FUNCTION(T, prefix##max, (T a, T b), max(a, b))
#define CUWHEEL_ROUNDINGS(name, To, From)                                     \
  inline To name##_rn(From x) { return cuwheel::saturate<To>(nearbyint(x)); } \
  inline To name##_rz(From x) { return cuwheel::saturate<To>(trunc(x)); }     \
  inline To name##_ru(From x) { return cuwheel::saturate<To>(ceil(x)); }      \
  inline To name##_rd(From x) { return cuwheel::saturate<To>(floor(x)); }
#define CUWHEEL_ROUNDED(name, mode, Result, parameters, expression, ...)              \
  CUWHEEL_FUNCTION(Result, name, parameters,                                          \
                   cuwheel::rounded<Result>(                                          \
                       mode,                                                          \
                       [](auto x, [[maybe_unused]] auto y, [[maybe_unused]] auto z) { \
                         return Result(expression);                                   \
                       },                                                             \
                       __VA_ARGS__))
#define CUWHEEL_MODES(name, ...)                         \
  CUWHEEL_ROUNDED(name##_rn, FE_TONEAREST, __VA_ARGS__)  \
  CUWHEEL_ROUNDED(name##_rz, FE_TOWARDZERO, __VA_ARGS__) \
  CUWHEEL_ROUNDED(name##_ru, FE_UPWARD, __VA_ARGS__)     \
  CUWHEEL_ROUNDED(name##_rd, FE_DOWNWARD, __VA_ARGS__)
#define CUWHEEL_CONVERSIONS(name, Integer)                  \
  CUWHEEL_ROUNDINGS(__float2##name, Integer, float)         \
  CUWHEEL_ROUNDINGS(__double2##name, Integer, double)       \
  CUWHEEL_MODES(__##name##2float, float, (Integer a), x, a) \
  CUWHEEL_MODES(__##name##2double, double, (Integer a), x, a)
#define CUWHEEL_ARITHMETIC(letter, fused, T)                   \
  CUWHEEL_MODES(__##letter##add, T, (T a, T b), x + y, a, b)   \
  CUWHEEL_MODES(__##letter##sub, T, (T a, T b), x - y, a, b)   \
  CUWHEEL_MODES(__##letter##mul, T, (T a, T b), (x * y), a, b) \
  CUWHEEL_MODES(__##letter##div, T, (T a, T b), x / y, a, b)   \
  CUWHEEL_MODES(__##letter##rcp, T, (T a), 1 / x, a)           \
  CUWHEEL_MODES(__##letter##sqrt, T, (T a), sqrt(x), a)        \
  CUWHEEL_MODES(fused, T, (T a, T b, T c), fma(x, y, z), a, b, c)

CUWHEEL_REAL(rsqrt, 1 / sqrt(x))
CUWHEEL_REAL(rcbrt, 1 / cbrt(x))
CUWHEEL_REAL(exp10, pow(10.0, x))
CUWHEEL_REAL(sinpi, cuwheel::sin_of_half_turns(x))
CUWHEEL_REAL(cospi, cuwheel::cos_of_half_turns(x))
CUWHEEL_REAL(erfinv, cuwheel::inverse_erf(x))
CUWHEEL_REAL(erfcinv, cuwheel::inverse_erfc(x))
CUWHEEL_REAL(normcdfinv, -sqrt(2.0) * cuwheel::inverse_erfc(2.0 * x))
CUWHEEL_REAL(normcdf, erfc(-x / sqrt(2.0)) / 2)
CUWHEEL_FUNCTION(void, sincos, (double x, double* s, double* c), void((*s = sin(x), *c = cos(x))))
CUWHEEL_FUNCTION(void, sincos, (float x, float* s, float* c), void((*s = sin(x), *c = cos(x))))
CUWHEEL_FUNCTION(void, sincosf, (float x, float* s, float* c), sincos(x, s, c))
CUWHEEL_FUNCTION(void, sincospi, (double x, double* s, double* c),
                 void((*s = sinpi(x), *c = cospi(x))))
CUWHEEL_FUNCTION(void, sincospif, (float x, float* s, float* c),
                 void((*s = sinpif(x), *c = cospif(x))))
CUWHEEL_FUNCTION(double, rhypot, (double x, double y), 1 / hypot(x, y))
CUWHEEL_FUNCTION(float, rhypotf, (float x, float y), 1 / hypot(x, y))
CUWHEEL_FUNCTION(double, norm3d, (double x, double y, double z), hypot(hypot(x, y), z))
CUWHEEL_FUNCTION(float, norm3df, (float x, float y, float z), float(norm3d(x, y, z)))
CUWHEEL_FUNCTION(double, rnorm3d, (double x, double y, double z), 1 / norm3d(x, y, z))
CUWHEEL_FUNCTION(float, rnorm3df, (float x, float y, float z), float(rnorm3d(x, y, z)))
CUWHEEL_FUNCTION(float, fdividef, (float a, float b), a / b)
CUWHEEL_MIN_MAX(u, unsigned)
CUWHEEL_MIN_MAX(ll, long long)
CUWHEEL_MIN_MAX(ull, unsigned long long)
CUWHEEL_CONVERSIONS(int, int)
CUWHEEL_CONVERSIONS(uint, unsigned)
CUWHEEL_CONVERSIONS(ll, long long)
CUWHEEL_CONVERSIONS(ull, unsigned long long)
CUWHEEL_ARITHMETIC(f, __fmaf, float)
CUWHEEL_ARITHMETIC(d, __fma, double)
CUWHEEL_MODES(__double2float, float, (double a), x, a)
#undef CUWHEEL_ARITHMETIC
#undef CUWHEEL_CONVERSIONS
#undef CUWHEEL_MODES
#undef CUWHEEL_ROUNDED
#undef CUWHEEL_ROUNDINGS
#undef CUWHEEL_MIN_MAX
#undef CUWHEEL_REAL
#undef CUWHEEL_FUNCTION

// glibc declares these names for itself, and does not export them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
#define __powf powf

inline float __fdividef(float a, float b) { return a / b; }
inline float __frsqrt_rn(float x) { return float(1 / sqrt(double(x))); }
inline float __saturatef(float x) { return x > 0 ? min(x, 1.f) : 0.f; }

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

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
inline unsigned __brev(unsigned x) { return unsigned(__brevll(x) >> 32); }
inline int __mulhi(int a, int b) { return int(int64_t(a) * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) { return unsigned(uint64_t(a) * b >> 32); }
#ifdef __SIZEOF_INT128__
inline long long __mul64hi(long long a, long long b) { return int64_t(__int128_t(a) * b >> 64); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return uint64_t(__uint128_t(a) * b >> 64);
}
#endif
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mul24(int a, int b) {
  return int(int64_t(int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8));
}
inline unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline int __hadd(int a, int b) { return int((int64_t(a) + b) >> 1); }
inline int __rhadd(int a, int b) { return int((int64_t(a) + b + 1) >> 1); }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return unsigned((uint64_t(high) << 32 | low) << (by & 31) >> 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return unsigned((uint64_t(high) << 32 | low) >> (by & 31));
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= unsigned((uint64_t(high) << 32 | low) >> 8 * (picks >> 4 * i & 7) & 255) << 8 * i;
  }
  return result;
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int i = 0; i < 32; i += 8) sum += uint8_t(a >> i) * uint8_t(b >> i);
  return sum;
}
inline int __dp4a(int a, int b, int sum) {
  for (int i = 0; i < 32; i += 8) sum = int(unsigned(sum) + int8_t(a >> i) * int8_t(b >> i));
  return sum;
}

// Hints for the GPU's caches. Those that bypass one must see what other cores have written.
#define CUWHEEL_LOAD(name, fresh)             \
  template <class T>                          \
  T name(const T* address) {                  \
    if (fresh) asm volatile("" ::: "memory"); \
    return *address;                          \
  }
#define CUWHEEL_STORE(name)                          \
  template <class T>                                 \
  void name(T* address, std::remove_cv_t<T> value) { \
    *address = value;                                \
  }
CUWHEEL_LOAD(__ldg, false)
CUWHEEL_LOAD(__ldca, false)
CUWHEEL_LOAD(__ldcs, false)
CUWHEEL_LOAD(__ldlu, false)
CUWHEEL_LOAD(__ldcg, true)
CUWHEEL_LOAD(__ldcv, true)
CUWHEEL_STORE(__stwb)
CUWHEEL_STORE(__stcg)
CUWHEEL_STORE(__stcs)
CUWHEEL_STORE(__stwt)
#undef CUWHEEL_STORE
#undef CUWHEEL_LOAD

#ifndef __clang__
#define __builtin_assume(claim) void(0)
#endif
