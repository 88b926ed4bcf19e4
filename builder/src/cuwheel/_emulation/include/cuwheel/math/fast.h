// The fast approximations. They are accurate here, but have the GPU's special cases.
#pragma once

#include "min_max.h"

namespace cuwheel CUWHEEL_PRIVATE {

inline float fast_pow(float x, float y) { return float(exp2(y * log2(double(x)))); }

}  // namespace cuwheel CUWHEEL_PRIVATE

// glibc declares these names for itself, and does not export them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
#define __powf cuwheel::fast_pow

// The GPU multiplies by the reciprocal, which is zero where it would be subnormal.
inline float __fdividef(float a, float b) {
  return fabsf(b) > 0x1p126f ? a * copysignf(0, b) : a / b;
}
inline float __saturatef(float x) { return x > 0 ? min(x, 1.f) : 0.f; }
