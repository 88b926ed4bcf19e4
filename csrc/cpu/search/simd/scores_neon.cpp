#include "cpu/search/simd/scores.h"

#ifdef CK_NEON_KERNELS
#include <arm_neon.h>

#include "cpu/search/simd/centroid_kernel.h"

namespace ck::cpu {
namespace {

struct Neon {
  using Vector = float32x4_t;
  static constexpr size_t kWidth = 4;
  static constexpr size_t kTileQueries = 5;

  static Vector load(const float* from) { return vld1q_f32(from); }
  static Vector load(const Half* from) {
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(&from->bits)));
  }
  static Vector repeat(float value) { return vdupq_n_f32(value); }
  static Vector subtract(Vector a, Vector b) { return vsubq_f32(a, b); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return vfmaq_f32(c, a, b); }
  static float sum(Vector v) { return vaddvq_f32(v); }
};

}  // namespace

const Kernels kNeon = kKernelsWith<Neon>;

}  // namespace ck::cpu
#endif
