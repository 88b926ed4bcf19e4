#include "cpu/search/simd/scores.h"

#ifdef CK_X86_KERNELS
#include <immintrin.h>

CK_BEGIN_TARGET("avx512f")

#include "cpu/search/simd/centroid_kernel.h"

namespace ck::cpu {
namespace {

struct Avx512 {
  using Vector = __m512;
  static constexpr size_t kWidth = 16;
  static constexpr size_t kTileQueries = 5;

  static Vector load(const float* from) { return _mm512_loadu_ps(from); }
  static Vector load_first(const float* from, size_t count) {
    return _mm512_maskz_loadu_ps(static_cast<__mmask16>((1u << count) - 1), from);
  }
  static Vector load(const Half* from) {
    return widened(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
  }
  // The tail of a row of float16 is always half a vector.
  static Vector load_first(const Half* from, size_t) {
    const __m128i half = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
    return widened(_mm256_inserti128_si256(_mm256_setzero_si256(), half, 0));
  }
  static Vector widened(__m256i halves) { return _mm512_maskz_cvtph_ps(0xffff, halves); }
  static Vector repeat(float value) { return _mm512_set1_ps(value); }
  static Vector subtract(Vector a, Vector b) { return _mm512_sub_ps(a, b); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return _mm512_fmadd_ps(a, b, c); }
  // GCC 12 warns about its own _mm512_reduce_add_ps, and about these shuffles when unmasked.
  static float sum(Vector v) {
    constexpr __mmask16 kAll = 0xffff;
    v = _mm512_add_ps(v, _mm512_maskz_shuffle_f32x4(kAll, v, v, _MM_SHUFFLE(1, 0, 3, 2)));
    v = _mm512_add_ps(v, _mm512_maskz_shuffle_f32x4(kAll, v, v, _MM_SHUFFLE(2, 3, 0, 1)));
    v = _mm512_add_ps(v, _mm512_maskz_permute_ps(kAll, v, _MM_SHUFFLE(1, 0, 3, 2)));
    v = _mm512_add_ps(v, _mm512_maskz_permute_ps(kAll, v, _MM_SHUFFLE(2, 3, 0, 1)));
    return _mm512_cvtss_f32(v);
  }
};

}  // namespace

CK_END_TARGET

const Kernels kAvx512 = kKernelsWith<Avx512>;

}  // namespace ck::cpu
#endif
