// A 16-bit float and its pair. cuda_fp16.h and cuda_bf16.h each include this once, and name the
// types CUWHEEL_H and CUWHEEL_H2.

struct alignas(2) CUWHEEL_RAW {
  unsigned short x;
};
struct alignas(4) CUWHEEL_RAW2 {
  unsigned short x, y;
};

struct CUWHEEL_H {
  static constexpr int cuwheel_fraction = CUWHEEL_FRACTION;
  unsigned short x;

  CUWHEEL_H() = default;
  constexpr CUWHEEL_H(const CUWHEEL_RAW& raw) : x(raw.x) {}
  operator CUWHEEL_RAW() const { return {x}; }
  operator CUWHEEL_RAW() const volatile { return {x}; }
  // As templates, these leave the type trivial. GCC would warn of a volatile result that is not
  // read.
  template <class = void>
  CUWHEEL_H& operator=(const CUWHEEL_RAW& raw) {
    x = raw.x;
    return *this;
  }
  template <class = void>
  void operator=(const CUWHEEL_RAW& raw) volatile {
    x = raw.x;
  }

#ifdef CUWHEEL_CONVERSIONS
  template <class T, std::enable_if_t<std::is_arithmetic_v<T> ||
                                          (std::is_enum_v<T> && std::is_convertible_v<T, int>),
                                      int> = 0>
  CUWHEEL_H(T value) : x(cuwheel::narrow<CUWHEEL_H>(+value).x) {}
  template <class Other, int = Other::cuwheel_fraction,
            class = std::enable_if_t<Other::cuwheel_fraction != cuwheel_fraction>>
  explicit CUWHEEL_H(Other other) : CUWHEEL_H(cuwheel::widen(other)) {}

  operator float() const { return cuwheel::widen(*this); }
  template <class T, class = std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>>>
  explicit operator T() const {
    return cuwheel::saturate<T>(cuwheel::widen(*this));
  }
#endif
};

struct alignas(4) CUWHEEL_H2 {
  CUWHEEL_H x, y;

  CUWHEEL_H2() = default;
  constexpr CUWHEEL_H2(const CUWHEEL_H& low, const CUWHEEL_H& high) : x(low), y(high) {}
  constexpr CUWHEEL_H2(const CUWHEEL_RAW2& raw) : x(CUWHEEL_RAW{raw.x}), y(CUWHEEL_RAW{raw.y}) {}
  operator CUWHEEL_RAW2() const { return {x.x, y.x}; }
};

#include "small_conversions.h"
#include "small_functions.h"

// Both operands must have the type already, so that `h * 2.f` is a float and not ambiguous.
#define CUWHEEL_OPERATOR(Type, Result, op, expression)                   \
  template <class T, std::enable_if_t<std::is_same_v<T, Type>, int> = 0> \
  Result operator op(const T& a, const T& b) {                           \
    return expression;                                                   \
  }
#define CUWHEEL_ARITHMETIC(T, op, function)  \
  CUWHEEL_OPERATOR(T, T, op, function(a, b)) \
  CUWHEEL_FUNCTION(T&, operator op## =, (T & a, const T& b), a = function(a, b))
#define CUWHEEL_OPERATORS(T, two, all, divide, one)                        \
  CUWHEEL_ARITHMETIC(T, +, __hadd##two)                                    \
  CUWHEEL_ARITHMETIC(T, -, __hsub##two)                                    \
  CUWHEEL_ARITHMETIC(T, *, __hmul##two)                                    \
  CUWHEEL_ARITHMETIC(T, /, divide)                                         \
  CUWHEEL_OPERATOR(T, bool, ==, all##eq##two(a, b))                        \
  CUWHEEL_OPERATOR(T, bool, !=, all##neu##two(a, b))                       \
  CUWHEEL_OPERATOR(T, bool, <, all##lt##two(a, b))                         \
  CUWHEEL_OPERATOR(T, bool, <=, all##le##two(a, b))                        \
  CUWHEEL_OPERATOR(T, bool, >, all##gt##two(a, b))                         \
  CUWHEEL_OPERATOR(T, bool, >=, all##ge##two(a, b))                        \
  CUWHEEL_FUNCTION(T, operator+, (const T& a), a)                          \
  CUWHEEL_FUNCTION(T, operator-, (const T& a), __hneg##two(a))             \
  CUWHEEL_FUNCTION(T&, operator++, (T & a), a += one)                      \
  CUWHEEL_FUNCTION(T&, operator--, (T & a), a -= one)                      \
  CUWHEEL_FUNCTION(T, operator++, (T & a, int), std::exchange(a, a + one)) \
  CUWHEEL_FUNCTION(T, operator--, (T & a, int), std::exchange(a, a - one))
#ifdef CUWHEEL_SINGLE_OPERATORS
CUWHEEL_OPERATORS(CUWHEEL_H, , __h, __hdiv, cuwheel::narrow<CUWHEEL_H>(1))
#endif
#ifdef CUWHEEL_PAIR_OPERATORS
CUWHEEL_OPERATORS(CUWHEEL_H2, 2, __hb, __h2div, CUWHEEL_NAME(__float2, 2_rn)(1))
#endif

#undef CUWHEEL_OPERATORS
#undef CUWHEEL_ARITHMETIC
#undef CUWHEEL_OPERATOR
#undef CUWHEEL_PAIR_OPERATORS
#undef CUWHEEL_SINGLE_OPERATORS
#undef CUWHEEL_CONVERSIONS
#undef CUWHEEL_NAME
#undef CUWHEEL_FRACTION
#undef CUWHEEL_RAW2
#undef CUWHEEL_RAW
#undef CUWHEEL_H2
#undef CUWHEEL_H
