// The special functions that the C library lacks. T is wider than the result, where a type is.
#pragma once

#include "function.h"

namespace cuwheel CUWHEEL_PRIVATE {

constexpr long double kLongPi = 3.14159265358979323846264338327950288L;
constexpr double kPi = double(kLongPi);

// Exact at the multiples of a half.
template <class T>
T sin_of_half_turns(T x) {
  const T turn = remainder(x, T(2)), size = fabs(turn);
  if (size == 0 || size == 1) return copysign(T(0), x);
  return copysign(sin(T(kLongPi) * (size > 0.5 ? 1 - size : size)), turn);
}
template <class T>
T cos_of_half_turns(T x) {
  const T size = fabs(remainder(x, T(2)));
  return size < 0.25 ? cos(T(kLongPi) * size) : sin(T(kLongPi) * (T(0.5) - size));
}

// exp(x * x) * erfc(x), by its asymptotic series where the factors would leave the range.
template <class T>
T scaled_erfc(T x) {
  if (!(x > 25)) return exp(x * x) * erfc(x);
  T sum = 1;
  for (int k = 10; k > 0; --k) sum = 1 - sum * (2 * k - 1) / (2 * x * x);
  return sum / sqrt(T(kLongPi)) / x;
}

template <class T>
T inverse_erf(T y);

// By Newton's method on the logarithm, which is concave, from a start that is never too low.
template <class T>
T inverse_erfc(T y) {
  if (y > 0.5) return y < 1.5 ? inverse_erf(1 - y) : -inverse_erfc(2 - y);
  if (!(y > 0)) return y == 0 ? INFINITY : NAN;
  T x = sqrt(-log(y));
  for (int i = 0; i < 7; ++i) {
    const T scaled = scaled_erfc(x);
    x += (log(scaled) - x * x - log(y)) * scaled * sqrt(T(kLongPi)) / 2;
  }
  return x;
}
template <class T>
T inverse_erf(T y) {
  if (fabs(y) > 0.5) return copysign(inverse_erfc(1 - fabs(y)), y);
  T x = 0;  // Here, 1 - y would lose the digits of a small y.
  for (int i = 0; i < 6; ++i) x += (y - erf(x)) * exp(x * x) * sqrt(T(kLongPi)) / 2;
  return copysign(x, y);
}

// Of order 0 or 1. No term of the series is negative, so nothing cancels.
template <class T>
T modified_bessel(int order, T x) {
  T term = order ? x / 2 : 1, sum = term;
  if (x != x) return x;
  if (fabs(x) > 720) return term * T(INFINITY);
  for (int k = 1; fabs(term) > fabs(sum) * std::numeric_limits<T>::epsilon(); ++k) {
    term *= x * x / (4 * k * (k + order));
    sum += term;
  }
  return sum;
}

template <class T, class Element>
T length(int count, const Element* elements) {
  T result = 0;
  for (int i = 0; i < count; ++i) result = hypot(result, T(elements[i]));
  return result;
}
template <class T>
T length(T x, T y, T z, T w) {
  return hypot(hypot(x, y), hypot(z, w));
}

}  // namespace cuwheel CUWHEEL_PRIVATE
