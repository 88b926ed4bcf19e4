// The operators of CUB 2, of which CUB 3 keeps some.
#pragma once

#include "types.h"

namespace cub {

#define CUWHEEL_OPERATOR(name, expression)                    \
  struct name {                                               \
    template <class A, class B>                               \
    constexpr auto operator()(const A& a, const B& b) const { \
      return expression;                                      \
    }                                                         \
  };
CUWHEEL_OPERATOR(Equality, a == b)
CUWHEEL_OPERATOR(Inequality, a != b)
CUWHEEL_OPERATOR(Sum, a + b)
CUWHEEL_OPERATOR(Difference, a - b)
CUWHEEL_OPERATOR(Division, a / b)
CUWHEEL_OPERATOR(Max, b > a ? b : a)
CUWHEEL_OPERATOR(Min, b < a ? b : a)
CUWHEEL_OPERATOR(ArgMax, b.value > a.value || (a.value == b.value && b.key < a.key) ? b : a)
CUWHEEL_OPERATOR(ArgMin, b.value < a.value || (a.value == b.value && b.key < a.key) ? b : a)
namespace detail {
CUWHEEL_OPERATOR(Less, a < b)
}
#undef CUWHEEL_OPERATOR

template <class To>
struct CastOp {
  template <class From>
  To operator()(const From& value) const {
    return (To)value;
  }
};

#define CUWHEEL_ADAPTER(name, ...)            \
  template <class Operator>                   \
  struct name {                               \
    Operator op;                              \
    name() = default;                         \
    name(Operator op) : op(op) {}             \
    template <class T>                        \
    auto operator()(const T& a, const T& b) { \
      return __VA_ARGS__;                     \
    }                                         \
  };
CUWHEEL_ADAPTER(InequalityWrapper, !op(a, b))
CUWHEEL_ADAPTER(SwizzleScanOp, T(op(b, a)))
CUWHEEL_ADAPTER(ReduceBySegmentOp,
                b.key ? T(a.key + b.key, b.value) : T(a.key, op(a.value, b.value)))
CUWHEEL_ADAPTER(ReduceByKeyOp, a.key == b.key ? T(b.key, op(a.value, b.value)) : b)
#undef CUWHEEL_ADAPTER

}  // namespace cub
