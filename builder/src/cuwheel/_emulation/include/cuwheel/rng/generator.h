// The generators of cuRAND's host functions. Each is many subsequences, whose numbers interleave.
#pragma once

#include "distributions.h"
#include "types.h"

struct curandGenerator_st {
  enum Engine { kXorwow, kPhilox, kMrg };

  // What decides the states. The position counts the outputs so far, from the offset. A pair of
  // normal numbers is one, except from Philox.
  struct Start {
    Engine engine;
    curandOrdering_t order = CURAND_ORDERING_PSEUDO_DEFAULT;
    unsigned long long seed = 0, position = 0;

    unsigned width() const {
      if (engine == kPhilox) return 65536;
      return engine == kMrg && order != CURAND_ORDERING_PSEUDO_LEGACY ? 81920 : 4096;
    }
  };

  Start start;
  bool on_host;
  void* states;
  bool seeded = false;
  // Where seeding again resumes. It grows by one a run, so Philox then goes back, as in cuRAND.
  unsigned long long offset = 0;
  cudaStream_t stream = nullptr;
};

namespace cuwheel CUWHEEL_PRIVATE {
namespace rng {

using Generator = curandGenerator_st;

template <class Visit>
void with_states(Generator::Engine engine, void* states, Visit visit) {
  if (engine == Generator::kXorwow) visit(static_cast<Xorwow*>(states));
  if (engine == Generator::kPhilox) visit(static_cast<Philox*>(states));
  if (engine == Generator::kMrg) visit(static_cast<Mrg*>(states));
}

// How many outputs in a row come from one subsequence.
template <class State>
constexpr unsigned kRun = std::is_same_v<State, Philox> ? 4 : 1;

template <class State>
void seed_all(State* states, const Generator::Start& start) {
  const unsigned width = start.width();
  const uint64_t runs = start.position / kRun<State>;
  for (uint64_t i = 0; i < width; ++i) {
    const uint64_t offset = (runs / width + (i < runs % width)) * kRun<State>;
    if (start.order == CURAND_ORDERING_PSEUDO_SEEDED) {
      curand_init(start.seed + 3133713 * i, 0, offset, states + i);
    } else {
      curand_init(start.seed, i, offset, states + i);
    }
  }
}

// `draw(state, out)` writes `Each` numbers.
template <unsigned Each, class State, class T, class Draw>
void fill(State* states, const Generator::Start& start, T* out, size_t count, Draw draw) {
  constexpr unsigned run = kRun<State> > Each ? kRun<State> : Each;
  const unsigned width = start.width();
  unsigned next = unsigned(start.position / kRun<State> % width);
  unsigned spent = unsigned(start.position % kRun<State>);
  while (count) {
    State state = states[next];
    T numbers[run];
    for (unsigned i = 0; i < run; i += Each) draw(&state, numbers + i);
    for (; spent < run && count; --count) *out++ = numbers[spent++];
    // The next call makes an unfinished run again, whatever type it asks for.
    if (spent == run) states[next] = state;
    spent = 0;
    if (++next == width) next = 0;
  }
}

template <class Work>
curandStatus_t perform(const Generator& generator, Work work) {
  if (generator.on_host) return work(), CURAND_STATUS_SUCCESS;
  return submit(generator.stream, work) ? CURAND_STATUS_PREEXISTING_FAILURE : CURAND_STATUS_SUCCESS;
}

inline curandStatus_t seed(Generator& generator) {
  generator.seeded = true;
  if (generator.offset) generator.start.position = generator.offset;
  return perform(generator, [start = generator.start, states = generator.states] {
    with_states(start.engine, states, [&](auto* typed) { seed_all(typed, start); });
  });
}

template <unsigned Each, class T, class Draw>
curandStatus_t generate(Generator* generator, T* out, size_t count, Draw draw) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  const bool is_philox = generator->start.engine == Generator::kPhilox;
  const size_t unit = is_philox ? 1 : Each, run = is_philox ? kRun<Philox> : 1;
  if (count % unit) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
  if (!generator->seeded) {
    if (const auto status = seed(*generator)) return status;
  }
  const Generator::Start start = generator->start;
  generator->start.position += count / unit;
  generator->offset += (start.position % run + count / unit) / run;
  return perform(*generator, [=, states = generator->states] {
    with_states(start.engine, states, [&](auto* all) { fill<Each>(all, start, out, count, draw); });
    CUWHEEL_TELL(copied(out, nullptr, count * sizeof(T)));
  });
}

template <class Real, class Shape>
curandStatus_t generate_pairs(Generator* generator, Real* out, size_t count, Shape shape) {
  return generate<2>(generator, out, count, [shape](auto* state, Real* numbers) {
    const auto pair = draw_two(state, shape);
    numbers[0] = pair.x;
    numbers[1] = pair.y;
  });
}

inline curandStatus_t create(Generator** out, curandRngType_t type, bool on_host) {
  Generator::Start start{Generator::kXorwow};
  size_t bytes = sizeof(Xorwow);
  if (type == CURAND_RNG_PSEUDO_PHILOX4_32_10) {
    start.engine = Generator::kPhilox;
    bytes = sizeof(Philox);
  } else if (type == CURAND_RNG_PSEUDO_MRG32K3A) {
    start.engine = Generator::kMrg;
    bytes = sizeof(Mrg);
  } else if (type != CURAND_RNG_PSEUDO_XORWOW && type != CURAND_RNG_PSEUDO_DEFAULT) {
    return CURAND_STATUS_TYPE_ERROR;
  }
  if (!out) return CURAND_STATUS_NOT_INITIALIZED;
  void* states = malloc(bytes * start.width());
  if (!states) return CURAND_STATUS_ALLOCATION_FAILED;
  *out = new Generator{start, on_host, states};
  return CURAND_STATUS_SUCCESS;
}

template <class T>
curandStatus_t change(Generator* generator, T Generator::Start::* setting, T value) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  if (generator->start.*setting != value) generator->seeded = false;
  generator->start.*setting = value;
  return CURAND_STATUS_SUCCESS;
}

}  // namespace rng
}  // namespace cuwheel CUWHEEL_PRIVATE
