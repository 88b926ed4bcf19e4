// Arithmetic, and conversions to floating point, in each of the four roundings.
#pragma once

#include <fenv.h>

#include "function.h"

namespace cuwheel CUWHEEL_PRIVATE {

// The volatile copies keep the compiler from moving the arithmetic past a change of mode.
template <class Result, class Operation, class T>
Result rounded(Rounding rounding, Operation operation, T first, T second = 0, T third = 0) {
  if (rounding == Rounding::rn) return operation(first, second, third);
  const int before = fegetround();
  fesetround(rounding == Rounding::rz   ? FE_TOWARDZERO
             : rounding == Rounding::ru ? FE_UPWARD
                                        : FE_DOWNWARD);
  const volatile T a = first, b = second, c = third;
  const volatile Result result = operation(a, b, c);
  fesetround(before);
  return result;
}

// A compiler may convert an unsigned integer by a subtraction, which rounded down gives -0.
template <class Result, class T>
Result rounded(Rounding rounding, T value) {
  if (std::is_integral_v<T> && !value) return 0;
  return rounded<Result>(rounding, [](T x, T, T) { return Result(x); }, value);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

#define CUWHEEL_CONVERSION(mode, name, To, From) \
  CUWHEEL_FUNCTION(To, name##_##mode, (From a), cuwheel::rounded<To>(cuwheel::Rounding::mode, a))
#define CUWHEEL_FROM_INTEGER(name, Integer)                                   \
  CUWHEEL_EACH_ROUNDING(CUWHEEL_CONVERSION, __##name##2float, float, Integer) \
  CUWHEEL_EACH_ROUNDING(CUWHEEL_CONVERSION, __##name##2double, double, Integer)
CUWHEEL_FROM_INTEGER(int, int)
CUWHEEL_FROM_INTEGER(uint, unsigned)
CUWHEEL_FROM_INTEGER(ll, long long)
CUWHEEL_FROM_INTEGER(ull, unsigned long long)
CUWHEEL_EACH_ROUNDING(CUWHEEL_CONVERSION, __double2float, float, double)
#undef CUWHEEL_FROM_INTEGER
#undef CUWHEEL_CONVERSION

#define CUWHEEL_ROUNDED(mode, name, T, parameters, expression, ...)                            \
  CUWHEEL_FUNCTION(                                                                            \
      T, name##_##mode, parameters,                                                            \
      cuwheel::rounded<T>(                                                                     \
          cuwheel::Rounding::mode,                                                             \
          [](auto x, [[maybe_unused]] auto y, [[maybe_unused]] auto z) { return expression; }, \
          __VA_ARGS__))
#define CUWHEEL_MODES(...) CUWHEEL_EACH_ROUNDING(CUWHEEL_ROUNDED, __VA_ARGS__)
#define CUWHEEL_ARITHMETIC(letter, fused, T)                   \
  CUWHEEL_MODES(__##letter##add, T, (T a, T b), x + y, a, b)   \
  CUWHEEL_MODES(__##letter##sub, T, (T a, T b), x - y, a, b)   \
  CUWHEEL_MODES(__##letter##mul, T, (T a, T b), (x * y), a, b) \
  CUWHEEL_MODES(__##letter##div, T, (T a, T b), x / y, a, b)   \
  CUWHEEL_MODES(__##letter##rcp, T, (T a), 1 / x, a)           \
  CUWHEEL_MODES(__##letter##sqrt, T, (T a), sqrt(x), a)        \
  CUWHEEL_MODES(fused, T, (T a, T b, T c), fma(x, y, z), a, b, c)
CUWHEEL_ARITHMETIC(f, __fmaf, float)
CUWHEEL_ARITHMETIC(d, __fma, double)
CUWHEEL_MODES(__fmaf_ieee, float, (float a, float b, float c), fma(x, y, z), a, b, c)
#undef CUWHEEL_ARITHMETIC
#undef CUWHEEL_MODES
#undef CUWHEEL_ROUNDED

inline float __frsqrt_rn(float x) { return float(1 / sqrt(double(x))); }
