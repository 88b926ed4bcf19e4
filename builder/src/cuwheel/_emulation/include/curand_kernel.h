// cuRAND's device functions, with NVIDIA's sequences.
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_
#pragma GCC system_header

#include "curand.h"
#include "cuwheel/rng/poisson.h"

template <class State>
float curand_uniform(State* state) {
  return cuwheel::rng::uniform(state);
}

template <class State>
double curand_uniform_double(State* state) {
  namespace rng = cuwheel::rng;
  if constexpr (rng::is_pseudo<State> && !std::is_same_v<State, rng::Philox>) {
    return rng::fine_uniform(state);
  } else {
    return rng::unit_double(curand(state));
  }
}

inline float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  using cuwheel::rng::uniform;
  return {uniform(state), uniform(state), uniform(state), uniform(state)};
}

inline double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  return {cuwheel::rng::fine_uniform(state), cuwheel::rng::fine_uniform(state)};
}

inline double4 curand_uniform4_double(curandStatePhilox4_32_10* state) {
  using cuwheel::rng::fine_uniform;
  return {fine_uniform(state), fine_uniform(state), fine_uniform(state), fine_uniform(state)};
}

#define CUWHEEL_NORMALS(count, suffix, Real, Result, function)                            \
  template <class State>                                                                  \
  Result curand_normal##count##suffix(State* state) {                                     \
    return cuwheel::rng::function(state, cuwheel::rng::Normal<Real>{});                   \
  }                                                                                       \
  template <class State>                                                                  \
  Result curand_log_normal##count##suffix(State* state, Real mean, Real deviation) {      \
    return cuwheel::rng::function(state, cuwheel::rng::LogNormal<Real>{mean, deviation}); \
  }
CUWHEEL_NORMALS(, , float, float, draw)
CUWHEEL_NORMALS(2, , float, float2, draw_two)
CUWHEEL_NORMALS(4, , float, float4, draw_four<float4>)
CUWHEEL_NORMALS(, _double, double, double, draw)
CUWHEEL_NORMALS(2, _double, double, double2, draw_two)
CUWHEEL_NORMALS(4, _double, double, double4, draw_four<double4>)
#undef CUWHEEL_NORMALS

template <class State>
unsigned curand_poisson(State* state, double mean) {
  return cuwheel::rng::poisson(state, mean);
}

inline uint4 curand_poisson4(curandStatePhilox4_32_10* state, double mean) {
  const auto one = [&] { return curand_poisson(state, mean); };
  if (mean <= 4000) return {one(), one(), one(), one()};
  const auto from = [&](double normal) { return cuwheel::rng::poisson_from_normal(normal, mean); };
  const double4 normals = curand_normal4_double(state);
  return {from(normals.x), from(normals.y), from(normals.z), from(normals.w)};
}

#endif
