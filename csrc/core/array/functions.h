// Every operation of a program, on float, double or int64, the same on host and device.
#pragma once

#include <cmath>

#include "core/runtime/program.h"

namespace ck {

// `exponent` is not negative.
CK_HOST_DEVICE inline std::uint64_t whole_power(std::uint64_t base, std::uint64_t exponent) {
  std::uint64_t result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2) result *= base;
  }
  return result;
}

// Unsigned arithmetic wraps around, and a narrower result is the low bits of this one.
template <class Use>
CK_HOST_DEVICE void with_integer_function(Op op, const Use& use) {
  using T = std::int64_t;
  using Bits = std::uint64_t;
  switch (op) {
    case Op::add:
      return use([](Bits a, Bits b) { return static_cast<T>(a + b); });
    case Op::subtract:
      return use([](Bits a, Bits b) { return static_cast<T>(a - b); });
    case Op::multiply:
      return use([](Bits a, Bits b) { return static_cast<T>(a * b); });
    case Op::negative:
      return use([](Bits a, Bits) { return static_cast<T>(0 - a); });
    case Op::absolute:
      return use([](Bits a, Bits) { return static_cast<T>(a >> 63 ? 0 - a : a); });
    case Op::power:
      return use([](Bits a, Bits b) { return static_cast<T>(whole_power(a, b)); });
    case Op::relu:
      return use(Operation<Op::relu>{});
    default:
      return use(Operation<Op::copy>{});
  }
}

template <class T, class Use>
CK_HOST_DEVICE void with_float_function(Op op, const Use& use) {
  switch (op) {
    case Op::absolute:
      return use([](T a, T) { return std::fabs(a); });
    case Op::power:
      return use([](T a, T b) { return std::pow(a, b); });
    case Op::exp:
      return use([](T a, T) { return std::exp(a); });
    case Op::log:
      return use([](T a, T) { return std::log(a); });
    case Op::sqrt:
      return use([](T a, T) { return std::sqrt(a); });
    case Op::tanh:
      return use([](T a, T) { return std::tanh(a); });
    default:
      return with_operation(op, use);
  }
}

// Calls use(function), where function(a, b) is `op`. Comparisons give 0 or 1.
template <class T, class Use>
CK_HOST_DEVICE void with_function(Op op, const Use& use) {
  switch (op) {
    case Op::maximum:
      return use([](T a, T b) { return ((a > b) | (a != a)) ? a : b; });
    case Op::minimum:
      return use([](T a, T b) { return ((a < b) | (a != a)) ? a : b; });
    case Op::less:
      return use([](T a, T b) { return a < b ? T{1} : T{0}; });
    case Op::less_equal:
      return use([](T a, T b) { return a <= b ? T{1} : T{0}; });
    case Op::equal:
      return use([](T a, T b) { return a == b ? T{1} : T{0}; });
    case Op::not_equal:
      return use([](T a, T b) { return a != b ? T{1} : T{0}; });
    // Adding -0 changes nothing, so where(c, x, y) is when(c, x) + unless(c, y), with two operands
    // to each instruction.
    case Op::when:
      return use([](T a, T b) { return a != 0 ? b : -T{0}; });
    case Op::unless:
      return use([](T a, T b) { return a != 0 ? -T{0} : b; });
    default:
      if constexpr (kIsFloat<T>) {
        with_float_function<T>(op, use);
      } else {
        with_integer_function(op, use);
      }
  }
}

}  // namespace ck
