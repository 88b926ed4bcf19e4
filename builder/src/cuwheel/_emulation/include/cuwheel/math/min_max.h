// min and max, which pass over a NaN, and put -0 below +0.
#pragma once

#include "function.h"

namespace cuwheel CUWHEEL_PRIVATE {

template <class A, class B>
using Common = std::enable_if_t<(std::is_arithmetic_v<A> || std::is_enum_v<A>) &&
                                    (std::is_arithmetic_v<B> || std::is_enum_v<B>),
                                decltype(A() + B())>;

// Without branches, so that loops are vectorised.
template <class T>
constexpr bool is_below(T a, T b) {
  if constexpr (std::is_same_v<T, float>) {
    return (a < b) | ((a == b) & (__builtin_copysignf(1, a) < 0));
  } else if constexpr (std::is_same_v<T, double>) {
    return (a < b) | ((a == b) & (__builtin_copysign(1, a) < 0));
  } else {
    return a < b;
  }
}

}  // namespace cuwheel CUWHEEL_PRIVATE

template <class A, class B, class T = cuwheel::Common<A, B>>
constexpr T min(A a, B b) {
  return (cuwheel::is_below(T(b), T(a)) | (a != a)) ? T(b) : T(a);
}
template <class A, class B, class T = cuwheel::Common<A, B>>
constexpr T max(A a, B b) {
  return (cuwheel::is_below(T(a), T(b)) | (a != a)) ? T(b) : T(a);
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

#define CUWHEEL_MIN_MAX(prefix, T)                        \
  CUWHEEL_FUNCTION(T, prefix##min, (T a, T b), min(a, b)) \
  CUWHEEL_FUNCTION(T, prefix##max, (T a, T b), max(a, b))
CUWHEEL_MIN_MAX(u, unsigned)
CUWHEEL_MIN_MAX(ll, long long)
CUWHEEL_MIN_MAX(ull, unsigned long long)
#undef CUWHEEL_MIN_MAX
