// The intrinsics that treat a word as two halves or four bytes, and those for dynamic programming.
#pragma once

#include "min_max.h"

namespace cuwheel CUWHEEL_PRIVATE {

template <class Lane, class Operation>
unsigned each_lane(Operation operation, unsigned a, unsigned b = 0, unsigned c = 0) {
  unsigned result = 0;
  for (unsigned at = 0; at < 32; at += 8 * sizeof(Lane)) {
    const auto lane = operation(Lane(a >> at), Lane(b >> at), Lane(c >> at));
    result |= unsigned(std::make_unsigned_t<Lane>(lane)) << at;
  }
  return result;
}

template <class Lane>
int clamp_to(Lane, int x) {
  return ::min(::max(x, std::numeric_limits<Lane>::min()), std::numeric_limits<Lane>::max());
}

template <class Lane>
Lane wrapping_sum(Lane a, Lane b) {
  return Lane(unsigned(a) + unsigned(b));
}

inline unsigned sum_of_halves(unsigned x) { return (x & 0xffff) + (x >> 16); }
inline unsigned sum_of_bytes(unsigned x) {
  return sum_of_halves((x & 0xff00ff) + (x >> 8 & 0xff00ff));
}

}  // namespace cuwheel CUWHEEL_PRIVATE

#define CUWHEEL_LANES(T, name, Lane, parameters, expression, ...)                                 \
  CUWHEEL_FUNCTION(T, name, parameters,                                                           \
                   T(cuwheel::each_lane<Lane>([](auto x, [[maybe_unused]] auto y,                 \
                                                 [[maybe_unused]] auto z) { return expression; }, \
                                              __VA_ARGS__)))
#define CUWHEEL_WIDTHS(name, sign, ...)                     \
  CUWHEEL_LANES(unsigned, name##2, sign short, __VA_ARGS__) \
  CUWHEEL_LANES(unsigned, name##4, sign char, __VA_ARGS__)
#define CUWHEEL_UNARY(name, expression) CUWHEEL_WIDTHS(name, signed, (unsigned a), expression, a)
#define CUWHEEL_BINARY(name, sign, expression) \
  CUWHEEL_WIDTHS(name, sign, (unsigned a, unsigned b), expression, a, b)
#define CUWHEEL_SIGNS(name, suffix, expression)       \
  CUWHEEL_BINARY(name##s##suffix, signed, expression) \
  CUWHEEL_BINARY(name##u##suffix, unsigned, expression)
#define CUWHEEL_ORDER(name, op)         \
  CUWHEEL_SIGNS(__vset##name, , x op y) \
  CUWHEEL_SIGNS(__vcmp##name, , -(x op y))

CUWHEEL_UNARY(__vabs, max(x, -x))
CUWHEEL_UNARY(__vabsss, cuwheel::clamp_to(x, max(x, -x)))
CUWHEEL_UNARY(__vneg, -x)
CUWHEEL_UNARY(__vnegss, cuwheel::clamp_to(x, -x))
CUWHEEL_BINARY(__vadd, unsigned, x + y)
CUWHEEL_BINARY(__vsub, unsigned, x - y)
CUWHEEL_BINARY(__vhaddu, unsigned, (x + y) / 2)
CUWHEEL_BINARY(__vseteq, unsigned, x == y)
CUWHEEL_BINARY(__vsetne, unsigned, x != y)
CUWHEEL_BINARY(__vcmpeq, unsigned, -(x == y))
CUWHEEL_BINARY(__vcmpne, unsigned, -(x != y))
CUWHEEL_SIGNS(__vadd, s, cuwheel::clamp_to(x, x + y))
CUWHEEL_SIGNS(__vsub, s, cuwheel::clamp_to(x, x - y))
CUWHEEL_SIGNS(__vavg, , (x + y + (x + y >= 0)) >> 1)
CUWHEEL_SIGNS(__vabsdiff, , max(x - y, y - x))
CUWHEEL_SIGNS(__vmin, , min(x, y))
CUWHEEL_SIGNS(__vmax, , max(x, y))
CUWHEEL_ORDER(lt, <)
CUWHEEL_ORDER(le, <=)
CUWHEEL_ORDER(gt, >)
CUWHEEL_ORDER(ge, >=)

#define CUWHEEL_SUMS(sign)                                              \
  CUWHEEL_FUNCTION(unsigned, __vsad##sign##2, (unsigned a, unsigned b), \
                   cuwheel::sum_of_halves(__vabsdiff##sign##2(a, b)))   \
  CUWHEEL_FUNCTION(unsigned, __vsad##sign##4, (unsigned a, unsigned b), \
                   cuwheel::sum_of_bytes(__vabsdiff##sign##4(a, b)))
CUWHEEL_SUMS(s)
CUWHEEL_SUMS(u)

#define CUWHEEL_OF_THREE(pick, suffix, T, Lane, floor)                                            \
  CUWHEEL_LANES(T, __vi##pick##3##suffix, Lane, (T a, T b, T c), max(pick(pick(x, y), z), floor), \
                a, b, c)                                                                          \
  CUWHEEL_LANES(T, __viadd##pick##suffix, Lane, (T a, T b, T c),                                  \
                max(pick(cuwheel::wrapping_sum(x, y), z), floor), a, b, c)
#define CUWHEEL_RELU(pick, suffix, T, Lane)  \
  CUWHEEL_OF_THREE(pick, suffix, T, Lane, 0) \
  CUWHEEL_LANES(T, __vi##pick##suffix, Lane, (T a, T b), max(pick(x, y), 0), a, b)
#define CUWHEEL_WHICH(pick, sign, T)                                                   \
  CUWHEEL_FUNCTION(T, __vib##pick##_##sign##32, (T a, T b, bool* is_first),            \
                   *is_first = pick(a, b) == a, pick(a, b))                            \
  template <class = void>                                                              \
  unsigned __vib##pick##_##sign##16x2(unsigned a, unsigned b, bool* high, bool* low) { \
    const unsigned picked = __v##pick##sign##2(a, b);                                  \
    *high = !((picked ^ a) >> 16);                                                     \
    *low = !((picked ^ a) << 16);                                                      \
    return picked;                                                                     \
  }
#define CUWHEEL_PICKS(pick)                                   \
  CUWHEEL_OF_THREE(pick, _s32, int, int, INT32_MIN)           \
  CUWHEEL_OF_THREE(pick, _u32, unsigned, unsigned, 0)         \
  CUWHEEL_OF_THREE(pick, _s16x2, unsigned, short, INT32_MIN)  \
  CUWHEEL_OF_THREE(pick, _u16x2, unsigned, unsigned short, 0) \
  CUWHEEL_RELU(pick, _s32_relu, int, int)                     \
  CUWHEEL_RELU(pick, _s16x2_relu, unsigned, short)            \
  CUWHEEL_WHICH(pick, s, int)                                 \
  CUWHEEL_WHICH(pick, u, unsigned)
CUWHEEL_PICKS(min)
CUWHEEL_PICKS(max)

#undef CUWHEEL_PICKS
#undef CUWHEEL_WHICH
#undef CUWHEEL_RELU
#undef CUWHEEL_OF_THREE
#undef CUWHEEL_SUMS
#undef CUWHEEL_ORDER
#undef CUWHEEL_SIGNS
#undef CUWHEEL_BINARY
#undef CUWHEEL_UNARY
#undef CUWHEEL_WIDTHS
#undef CUWHEEL_LANES
