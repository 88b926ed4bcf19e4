// What device code calls in place of the C library's functions whose special cases differ.
#pragma once

#include <limits.h>

#include "conversions.h"
#include "min_max.h"

namespace cuwheel CUWHEEL_PRIVATE {

template <class... Types>
constexpr bool are_arithmetic = (std::is_arithmetic_v<std::remove_reference_t<Types>> && ...);

// A GPU has no signalling NaN, which would spoil pow(x, 0) and hypot(x, INFINITY).
template <class T>
constexpr T quiet(T x) {
  return x == x ? x : std::numeric_limits<T>::quiet_NaN();
}

// The most negative integer is its own.
template <class T>
constexpr T magnitude(T x) {
  if constexpr (std::is_integral_v<T>) {
    return x < 0 ? T(0 - std::make_unsigned_t<T>(x)) : x;
  } else {
    return fabs(x);
  }
}

}  // namespace cuwheel CUWHEEL_PRIVATE

// `T` is the type that the library would compute in. Arguments of other types go to the original.
#define CUWHEEL_REPLACE(name, Real, templates, parameters, arguments, ...)                   \
  template <CUWHEEL_LIST templates, class = std::enable_if_t<cuwheel::are_arithmetic<A, B>>> \
  constexpr auto cuwheel_##name parameters {                                                 \
    using T = Real;                                                                          \
    return decltype(name arguments)(__VA_ARGS__);                                            \
  }                                                                                          \
  template <class... Types, class = std::enable_if_t<!cuwheel::are_arithmetic<Types...>>>    \
  decltype(auto) cuwheel_##name(Types&&... all) {                                            \
    return name(static_cast<Types&&>(all)...);                                               \
  }
#define CUWHEEL_LIST(...) __VA_ARGS__
#define CUWHEEL_UNARY(name, ...)                                                            \
  CUWHEEL_REPLACE(name, decltype(fabs(a)), (class A, class B = A), (A a), (a), __VA_ARGS__) \
  CUWHEEL_REPLACE(name##f, float, (class A, class B = A), (A a), (a), __VA_ARGS__)
#define CUWHEEL_BINARY(name, ...)                                                                  \
  CUWHEEL_REPLACE(name, decltype(name(a, b)), (class A, class B), (A a, B b), (a, b), __VA_ARGS__) \
  CUWHEEL_REPLACE(name##f, float, (class A, class B), (A a, B b), (a, b), __VA_ARGS__)
#define CUWHEEL_SIZE(name)                                                     \
  CUWHEEL_REPLACE(name, decltype(name(a)), (class A, class B = A), (A a), (a), \
                  cuwheel::magnitude(T(a)))

CUWHEEL_BINARY(fmin, min(T(a), T(b)))
CUWHEEL_BINARY(fmax, max(T(a), T(b)))
CUWHEEL_BINARY(jn, a < 0 ? NAN : jn(a, T(b)))
CUWHEEL_BINARY(yn, a < 0 ? NAN : yn(a, T(b)))
CUWHEEL_BINARY(pow, pow(cuwheel::quiet(T(a)), cuwheel::quiet(T(b))))
CUWHEEL_BINARY(hypot, hypot(cuwheel::quiet(T(a)), cuwheel::quiet(T(b))))
CUWHEEL_SIZE(abs)
CUWHEEL_SIZE(labs)
CUWHEEL_SIZE(llabs)
CUWHEEL_UNARY(lrint, cuwheel::saturate<long>(rint(T(a))))
CUWHEEL_UNARY(llrint, cuwheel::saturate<long long>(rint(T(a))))
CUWHEEL_UNARY(lround, cuwheel::saturate<long>(round(T(a))))
CUWHEEL_UNARY(llround, cuwheel::saturate<long long>(round(T(a))))
CUWHEEL_UNARY(ilogb, a == 0 || a != a ? INT_MIN : ilogb(T(a)))

#undef CUWHEEL_SIZE
#undef CUWHEEL_BINARY
#undef CUWHEEL_UNARY
#undef CUWHEEL_LIST
#undef CUWHEEL_REPLACE
