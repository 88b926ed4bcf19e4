#include "cpu/scores.h"

#ifdef CK_NEON_KERNELS
#include <arm_neon.h>

#include "cpu/score_kernel.h"

namespace ck::cpu {
namespace {

struct Neon {
  using Vector = float32x4_t;
  static constexpr size_t kWidth = 4;
  static constexpr size_t kTileQueries = 5;

  static Vector load(const float* from) { return vld1q_f32(from); }
  static Vector subtract(Vector a, Vector b) { return vsubq_f32(a, b); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return vfmaq_f32(c, a, b); }
  static float sum(Vector v) { return vaddvq_f32(v); }
};

}  // namespace

void scores_neon(Score kind, Rows queries, Rows rows, Matrix<float> out) {
  score_with<Neon>(kind, queries, rows, out);
}

}  // namespace ck::cpu
#endif
