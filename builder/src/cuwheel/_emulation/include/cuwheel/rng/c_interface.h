// The part of curand.h that C sources can call. `c_interface.cpp` points it to C++.
#pragma once

#include "../../cuda_runtime.h"
#include "../c_interface.h"
#include "types.h"

// A name and its parameters.
#define CUWHEEL_C_CURAND(X)                                                         \
  X(curandGetVersion, int*)                                                         \
  X(curandCreateGenerator, curandGenerator_t*, curandRngType_t)                     \
  X(curandCreateGeneratorHost, curandGenerator_t*, curandRngType_t)                 \
  X(curandDestroyGenerator, curandGenerator_t)                                      \
  X(curandSetStream, curandGenerator_t, cudaStream_t)                               \
  X(curandSetPseudoRandomGeneratorSeed, curandGenerator_t, unsigned long long)      \
  X(curandSetGeneratorOffset, curandGenerator_t, unsigned long long)                \
  X(curandSetGeneratorOrdering, curandGenerator_t, curandOrdering_t)                \
  X(curandGenerateSeeds, curandGenerator_t)                                         \
  X(curandGenerate, curandGenerator_t, unsigned*, size_t)                           \
  X(curandGenerateUniform, curandGenerator_t, float*, size_t)                       \
  X(curandGenerateUniformDouble, curandGenerator_t, double*, size_t)                \
  X(curandGenerateNormal, curandGenerator_t, float*, size_t, float, float)          \
  X(curandGenerateNormalDouble, curandGenerator_t, double*, size_t, double, double) \
  X(curandGenerateLogNormal, curandGenerator_t, float*, size_t, float, float)       \
  X(curandGenerateLogNormalDouble, curandGenerator_t, double*, size_t, double, double)

#ifndef __cplusplus
#define CUWHEEL_DECLARE(...) CUWHEEL_C_POINTER(curandStatus_t, __VA_ARGS__)
CUWHEEL_C_CURAND(CUWHEEL_DECLARE)
#undef CUWHEEL_DECLARE
#endif
