// Sobol's sequences in Gray code order, from the caller's direction vectors.
#pragma once

#include "../../cuda_runtime.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace rng {

template <class State, class Word>
void sobol_skip(State* state, Word count) {
  state->i += count;
  state->x = state->c;
  for (Word gray = state->i ^ state->i >> 1; gray; gray &= gray - 1) {
    state->x ^= state->direction_vectors[__builtin_ctzll(gray)];
  }
}

template <class State, class Word>
void sobol_start(State* state, const Word* vectors, Word scramble, Word offset) {
  state->i = 0;
  state->c = scramble;
  for (Word& vector : state->direction_vectors) vector = *vectors++;
  sobol_skip(state, offset);
}

template <class State>
auto sobol_next(State* state) {
  const auto point = state->x, next = ++state->i;
  state->x ^= state->direction_vectors[next ? __builtin_ctzll(next) : 8 * sizeof next - 1];
  return point;
}

}  // namespace rng
}  // namespace cuwheel CUWHEEL_PRIVATE

#define CUWHEEL_SOBOL_STATE(State, Word)                                       \
  struct State {                                                               \
    Word i, x, c, direction_vectors[8 * sizeof(Word)];                         \
  };                                                                           \
  using State##_t = State;                                                     \
  inline Word curand(State* state) { return cuwheel::rng::sobol_next(state); } \
  inline void skipahead(Word count, State* state) { cuwheel::rng::sobol_skip(state, count); }
#define CUWHEEL_SOBOL(bits, Word)                                                      \
  CUWHEEL_SOBOL_STATE(curandStateSobol##bits, Word)                                    \
  CUWHEEL_SOBOL_STATE(curandStateScrambledSobol##bits, Word)                           \
  inline void curand_init(Word* vectors, Word offset, curandStateSobol##bits* state) { \
    cuwheel::rng::sobol_start(state, vectors, static_cast<Word>(0), offset);           \
  }                                                                                    \
  inline void curand_init(Word* vectors, Word scramble, Word offset,                   \
                          curandStateScrambledSobol##bits* state) {                    \
    cuwheel::rng::sobol_start(state, vectors, scramble, offset);                       \
  }
CUWHEEL_SOBOL(32, unsigned)
CUWHEEL_SOBOL(64, unsigned long long)
#undef CUWHEEL_SOBOL
#undef CUWHEEL_SOBOL_STATE
