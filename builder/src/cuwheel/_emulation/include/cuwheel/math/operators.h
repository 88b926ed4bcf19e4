// Shifts, divisions and conversions as a GPU does them. `arithmetic.py` casts their right operands
// to the aliases at the end, which leave those of any other operation as they are.
#pragma once

#include "conversions.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Wunevaluated-expression"
#pragma clang diagnostic ignored "-Woverloaded-shift-op-parentheses"
#endif

struct __half;
struct __nv_bfloat16;

// Debuggers and reports show the line of the operator.
#define CUWHEEL_CONSTEXPR __attribute__((always_inline, artificial)) inline constexpr

namespace cuwheel CUWHEEL_PRIVATE {
namespace operands {

template <class T>
using Plain = std::remove_cv_t<std::remove_reference_t<T>>;

template <class T>
constexpr bool is_integer =
    std::is_integral_v<T> && sizeof(std::conditional_t<std::is_integral_v<T>, T, char>) <= 8;

// __half or __nv_bfloat16. Looking for a member would instantiate types too early.
template <class T>
constexpr bool is_small_float = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

// Narrow integers are cut from a 32-bit one, but for those from the 16-bit floats.
template <class To, class From>
CUWHEEL_CONSTEXPR To to_whole(From x) {
  if constexpr (is_small_float<From>) {
    return static_cast<To>(x);
  } else if constexpr (sizeof(To) < 4) {
    return To(saturate<std::conditional_t<std::is_signed_v<To>, int, unsigned>>(x));
  } else {
    return saturate<To>(x);
  }
}

template <class To, class From>
struct Whole {
  From value;
  CUWHEEL_CONSTEXPR explicit Whole(From x) : value(x) {}
  CUWHEEL_CONSTEXPR operator To() const { return to_whole<To>(value); }
};

// A wrong guess at where the left operand starts must not change the result's type in silence.
#define CUWHEEL_OPERATOR(op, expression)                                           \
  template <class A>                                                               \
  friend CUWHEEL_CONSTEXPR T operator op(A left, Self right) {                     \
    static_assert(std::is_same_v<A, Left>, "put the left operand in parentheses"); \
    const T a = T(left);                                                           \
    const auto b = right.value;                                                    \
    return expression;                                                             \
  }                                                                                \
  template <class A>                                                               \
  friend CUWHEEL_CONSTEXPR decltype(auto) operator op## = (A & left, Self right) { \
    return assign(left, Left(Left(left) op right));                                \
  }

// GCC warns of a volatile reference that is returned and not read.
template <class A, class T>
CUWHEEL_CONSTEXPR std::conditional_t<std::is_volatile_v<A>, T, A&> assign(A& target, T value) {
  target = value;
  if constexpr (std::is_volatile_v<A>) {
    return value;
  } else {
    return target;
  }
}

// Only the low 32 bits of a count are read.
template <class Left, class T>
struct Shift {
  using Self = Shift;
  static constexpr unsigned kBits = 8 * sizeof(T);
  unsigned value;
  template <class B>
  CUWHEEL_CONSTEXPR explicit Shift(B count) : value(unsigned(count)) {}
  CUWHEEL_OPERATOR(<<, b < kBits ? T(std::make_unsigned_t<T>(a) << b) : 0)
  CUWHEEL_OPERATOR(>>, b < kBits ? a >> b : a >> (kBits - 1) >> 1)
};

template <class Left, class T>
struct Division {
  using Self = Division;
  T value;
  template <class B>
  CUWHEEL_CONSTEXPR explicit Division(B divisor) : value(T(divisor)) {}
  // All ones, and a 64-bit dividend that fits is divided as 32 bits.
  static CUWHEEL_CONSTEXPR T by_zero(T a) { return uint64_t(a) >> 32 ? T(-1) : T(~0u); }
  static CUWHEEL_CONSTEXPR bool is_minus_one(T b) { return std::is_signed_v<T> && b == T(-1); }
  CUWHEEL_OPERATOR(/, !b ? by_zero(a) : is_minus_one(b) ? T(0 - uint64_t(a)) : a / b)
  CUWHEEL_OPERATOR(%, !b ? by_zero(a) : is_minus_one(b) ? 0 : a % b)
};
#undef CUWHEEL_OPERATOR

// What is added to an integer, or the like.
template <class Left, class T>
struct Real {
  T value;
  CUWHEEL_CONSTEXPR explicit Real(T x) : value(x) {}
#define CUWHEEL_OPERATOR(op)                                                       \
  template <class A>                                                               \
  friend CUWHEEL_CONSTEXPR decltype(auto) operator op## = (A & left, Real right) { \
    return assign(left, to_whole<Left>(T(left) op right.value));                   \
  }
  CUWHEEL_OPERATOR(+)
  CUWHEEL_OPERATOR(-)
  CUWHEEL_OPERATOR(*)
  CUWHEEL_OPERATOR(/)
#undef CUWHEEL_OPERATOR
};

template <class A, class B>
struct Pair {
  using Left = std::remove_cv_t<A>;
  using Right = Plain<B>;
  static constexpr bool kIntegers = is_integer<Left> && is_integer<Right>;
  static constexpr bool kToWhole = is_integer<Left> && !std::is_same_v<Left, bool>;
  static constexpr bool kNarrows = kToWhole && std::is_floating_point_v<Right>;
  // A reference would need the definition of a static constant.
  using Same = std::conditional_t<std::is_scalar_v<Left> && std::is_scalar_v<Right>, Right, B>;
  using Converted =
      std::conditional_t<kNarrows || (kToWhole && is_small_float<Right>), Whole<Left, Right>, Same>;
  using Term = std::conditional_t<kNarrows, Real<Left, Right>, Same>;
  template <class T>
  using Count = std::conditional_t<kIntegers, Shift<Left, T>, Same>;
  template <class T>
  using Divisor = std::conditional_t<kIntegers, Division<Left, T>, Same>;
};
template <class A, class B>
using Of = Pair<Plain<A>, B>;

template <class T>
using Promoted = decltype(+std::conditional_t<is_integer<Plain<T>>, Plain<T>, int>());

// A and B are the types of the operands, and T is that of the result.
template <class A, class B>
using Converted = typename Pair<A, B>::Converted;
template <class A, class B>
using Assigned = typename Of<A, B>::Converted;
template <class A, class T, class B>
using Count = typename Of<A, B>::template Count<T>;
template <class A, class T, class B>
using Divisor = typename Of<A, B>::template Divisor<T>;
template <class A, class B>
using CompoundTerm = typename Of<A, B>::Term;
template <class A, class B>
using CompoundCount = Count<A, Promoted<A>, B>;
template <class A, class B>
using CompoundDivisor =
    std::conditional_t<Of<A, B>::kNarrows, CompoundTerm<A, B>,
                       Divisor<A, std::common_type_t<Promoted<A>, Promoted<B>>, B>>;

}  // namespace operands
}  // namespace cuwheel CUWHEEL_PRIVATE

#undef CUWHEEL_CONSTEXPR
