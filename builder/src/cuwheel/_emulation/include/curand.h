// cuRAND's host functions, with NVIDIA's sequences.
#ifndef CURAND_H_
#define CURAND_H_
#pragma GCC system_header

#include "library_types.h"

#define CURANDAPI
#define CURAND_VER_MAJOR 10
#define CURAND_VER_MINOR 3
#define CURAND_VER_PATCH 1
#define CURAND_VERSION 10301

#ifndef __cplusplus
#include "cuwheel/rng/c_interface.h"
#else
#include "cuwheel/rng/generator.h"

inline curandStatus_t curandGetVersion(int* version) {
  *version = CURAND_VERSION;
  return CURAND_STATUS_SUCCESS;
}
inline curandStatus_t curandGetProperty(libraryPropertyType part, int* value) {
  constexpr int parts[] = {CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH};
  if (unsigned(part) > PATCH_LEVEL) return CURAND_STATUS_OUT_OF_RANGE;
  *value = parts[part];
  return CURAND_STATUS_SUCCESS;
}

inline curandStatus_t curandCreateGenerator(curandGenerator_t* out, curandRngType_t type) {
  return cuwheel::rng::create(out, type, false);
}
inline curandStatus_t curandCreateGeneratorHost(curandGenerator_t* out, curandRngType_t type) {
  return cuwheel::rng::create(out, type, true);
}
inline curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  free(generator->states);
  delete generator;
  return CURAND_STATUS_SUCCESS;
}

inline curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  generator->stream = stream;
  return CURAND_STATUS_SUCCESS;
}
inline curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                         unsigned long long seed) {
  return cuwheel::rng::change(generator, &curandGenerator_st::Start::seed, seed);
}
inline curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator,
                                               unsigned long long offset) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  generator->start.position = generator->offset = offset;
  generator->seeded = false;
  return CURAND_STATUS_SUCCESS;
}
inline curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator,
                                                 curandOrdering_t order) {
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  const bool seed_each = order == CURAND_ORDERING_PSEUDO_SEEDED;
  if (order < CURAND_ORDERING_PSEUDO_BEST || order > CURAND_ORDERING_PSEUDO_LEGACY ||
      (seed_each && generator->start.engine != curandGenerator_st::kXorwow)) {
    return CURAND_STATUS_OUT_OF_RANGE;
  }
  return cuwheel::rng::change(generator, &curandGenerator_st::Start::order, order);
}
inline curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return generator ? cuwheel::rng::seed(*generator) : CURAND_STATUS_NOT_INITIALIZED;
}

#define CUWHEEL_SINGLES(name, T, function)                                                 \
  inline curandStatus_t name(curandGenerator_t generator, T* out, size_t count) {          \
    return cuwheel::rng::generate<1>(generator, out, count,                                \
                                     [](auto* state, T* one) { *one = function(state); }); \
  }
CUWHEEL_SINGLES(curandGenerate, unsigned, curand)
CUWHEEL_SINGLES(curandGenerateUniform, float, cuwheel::rng::uniform)
CUWHEEL_SINGLES(curandGenerateUniformDouble, double, cuwheel::rng::fine_uniform)
#undef CUWHEEL_SINGLES

#define CUWHEEL_PAIRS(name, T, Shape)                                                   \
  inline curandStatus_t name(curandGenerator_t generator, T* out, size_t count, T mean, \
                             T deviation) {                                             \
    return cuwheel::rng::generate_pairs(generator, out, count,                          \
                                        cuwheel::rng::Shape<T>{mean, deviation});       \
  }
CUWHEEL_PAIRS(curandGenerateNormal, float, Normal)
CUWHEEL_PAIRS(curandGenerateNormalDouble, double, Normal)
CUWHEEL_PAIRS(curandGenerateLogNormal, float, LogNormal)
CUWHEEL_PAIRS(curandGenerateLogNormalDouble, double, LogNormal)
#undef CUWHEEL_PAIRS

#endif
#endif
