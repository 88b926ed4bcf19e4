#include "cpu/search/simd/scores.h"

#ifdef CK_X86_KERNELS
#include <immintrin.h>

CK_BEGIN_TARGET("avx2,fma,f16c")

#include "cpu/search/simd/centroid_kernel.h"

namespace ck::cpu {
namespace {

struct Avx2 {
  using Vector = __m256;
  static constexpr size_t kWidth = 8;
  static constexpr size_t kTileQueries = 3;

  static Vector load(const float* from) { return _mm256_loadu_ps(from); }
  static Vector load_first(const float* from, size_t) {
    static_assert(kWidth == 2 * kRowAlignment, "a row's tail is always half a vector");
    return _mm256_insertf128_ps(_mm256_setzero_ps(), _mm_loadu_ps(from), 0);
  }
  static Vector load(const Half* from) {
    return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  }
  static Vector repeat(float value) { return _mm256_set1_ps(value); }
  static Vector subtract(Vector a, Vector b) { return _mm256_sub_ps(a, b); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return _mm256_fmadd_ps(a, b, c); }
  static float sum(Vector v) {
    const __m128 four = _mm_add_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    const __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
  }
};

}  // namespace

CK_END_TARGET

const Kernels kAvx2 = kKernelsWith<Avx2>;

}  // namespace ck::cpu
#endif
