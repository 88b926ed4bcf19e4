// From a generator's words to uniform and normal numbers, spending the words as cuRAND does.
#pragma once

#include "mrg32k3a.h"
#include "philox.h"
#include "sobol.h"
#include "xorwow.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace rng {

using Xorwow = curandStateXORWOW;
using Philox = curandStatePhilox4_32_10;
using Mrg = curandStateMRG32k3a;

template <class State>
constexpr bool is_pseudo =
    std::is_same_v<State, Xorwow> || std::is_same_v<State, Philox> || std::is_same_v<State, Mrg>;

// These are above 0, and at most 1.
inline float unit_float(unsigned word) { return float(word) * 0x1p-32f + 0x1p-33f; }
inline float unit_float(unsigned long long word) { return unit_float(unsigned(word >> 32)); }
inline double unit_double(unsigned word) { return word * 0x1p-32 + 0x1p-32; }
inline double unit_double(unsigned long long word) {
  return double(word >> 11) * 0x1p-53 + 0x1p-54;
}

// With all 53 bits random, where the generator can supply them.
template <class State>
double fine_uniform(State* state) {
  const uint64_t low = curand(state), high = curand(state);
  return double(low ^ high << 21) * 0x1p-53 + 0x1p-54;
}
inline double fine_uniform(Mrg* state) { return next_difference(state) * 2.3283065498378288e-10; }

template <class State>
float uniform(State* state) {
  return unit_float(curand(state));
}
inline float uniform(Mrg* state) { return float(fine_uniform(state)); }

constexpr float kTurn = 6.2831855f;

template <class State>
float angle(State* state) {
  return float((float(curand(state)) + 0.5) * 0x1p-32 * kTurn);  // One rounding, as when fused.
}
inline float angle(Mrg* state) { return uniform(state) * kTurn; }

// Two normal numbers, by Box and Muller's method.
template <class Real, class State>
auto normal_pair(State* state) {
  if constexpr (std::is_same_v<Real, float>) {
    const float radius = ::sqrtf(-2 * ::logf(uniform(state))), turned = angle(state);
    return float2{radius * ::sinf(turned), radius * ::cosf(turned)};
  } else {
    const double radius = ::sqrt(-2 * ::log(fine_uniform(state)));
    double sine, cosine;
    ::sincospi(2 * fine_uniform(state), &sine, &cosine);
    return double2{radius * sine, radius * cosine};
  }
}

// One normal number from one word, since a quasirandom point must not be mixed with the next.
template <class Real, class Word>
Real normal_quantile(Word word) {
  constexpr int bits = sizeof(Real) == 8 && sizeof(Word) == 8 ? 53 : 32;
  constexpr uint64_t all = uint64_t(1) << bits;
  const uint64_t rank = word >> (8 * sizeof word - bits);
  const bool upper = rank > all / 2;
  const Real tail = (Real(upper ? all - 1 - rank : rank) + Real(0.5)) / all;
  return Real((upper ? M_SQRT2 : -M_SQRT2) * ::erfcinv(2.0 * tail));
}

// What is made of a standard normal number. The kind marks a spare one in a generator's state.
template <class Real>
struct Normal {
  static constexpr int kKind = 1;
  Real mean = 0, deviation = 1;
  Real operator()(Real standard) const { return mean + deviation * standard; }
};

template <class Real>
struct LogNormal {
  static constexpr int kKind = 2;
  Real mean, deviation;
  Real operator()(Real standard) const { return std::exp(mean + deviation * standard); }
};

template <class State, template <class> class Shape, class Real>
auto draw_two(State* state, Shape<Real> shape) {
  static_assert(is_pseudo<State>, "cuRAND draws pairs only from pseudorandom generators");
  const auto pair = normal_pair<Real>(state);
  return decltype(pair){shape(pair.x), shape(pair.y)};
}

template <class Four, class Shape>
Four draw_four(Philox* state, Shape shape) {
  const auto first = draw_two(state, shape), second = draw_two(state, shape);
  return {first.x, first.y, second.x, second.y};
}

template <class State, class Shape, class Real>
Real draw_or_take_spare(State* state, Shape shape, int& kind, Real& spare) {
  if (kind == Shape::kKind) {
    kind = 0;
    return spare;
  }
  const auto pair = draw_two(state, shape);
  kind = Shape::kKind;
  spare = pair.y;
  return pair.x;
}

template <class State, template <class> class Shape, class Real>
Real draw(State* state, Shape<Real> shape) {
  if constexpr (!is_pseudo<State>) {
    return shape(normal_quantile<Real>(curand(state)));
  } else if constexpr (std::is_same_v<Real, float>) {
    return draw_or_take_spare(state, shape, state->boxmuller_flag, state->boxmuller_extra);
  } else {
    return draw_or_take_spare(state, shape, state->boxmuller_flag_double,
                              state->boxmuller_extra_double);
  }
}

}  // namespace rng
}  // namespace cuwheel CUWHEEL_PRIVATE
