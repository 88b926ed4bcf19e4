// Scores against the centroids of one subspace. It is compiled once for each instruction set, as
// score_kernel.h is.
#pragma once

#include "cpu/search/simd/score_kernel.h"

namespace ck::cpu {
namespace {

template <class Simd, Score kKind>
CK_INLINE void score_centroids(const float* point, size_t length, const float* centroids,
                               float* out) {
  constexpr size_t kVectors = 8;
  for (size_t first = 0; first < kCentroids; first += kVectors * Simd::kWidth) {
    typename Simd::Vector sums[kVectors] = {};
    for (size_t j = 0; j < length; ++j) {
      const auto value = Simd::repeat(point[j]);
      CK_UNROLL(8)
      for (size_t i = 0; i < kVectors; ++i) {
        const auto centroid = Simd::load(centroids + j * kCentroids + first + i * Simd::kWidth);
        sums[i] = add_term<Simd, kKind>(value, centroid, sums[i]);
      }
    }
    memcpy(out + first, sums, sizeof sums);
  }
}

template <class Simd>
void centroid_scores_with(Score kind, const float* point, size_t length, const float* centroids,
                          float* out) {
  if (kind == Score::dot) {
    score_centroids<Simd, Score::dot>(point, length, centroids, out);
  } else {
    score_centroids<Simd, Score::squared_l2>(point, length, centroids, out);
  }
}

template <class Simd>
void nearest_with(Rows points, const float* centroids, std::uint8_t* out, size_t step) {
  for (size_t i = 0; i < points.rows; ++i) {
    alignas(64) float distances[kCentroids];
    score_centroids<Simd, Score::squared_l2>(points.row(i), points.cols, centroids, distances);
    // Floats that are not negative are ordered as their bits are, and integer minima vectorise.
    alignas(64) std::int32_t bits[kCentroids];
    memcpy(bits, distances, sizeof bits);
    constexpr std::int32_t kCount = kCentroids;
    std::int32_t least = bits[0], place = kCount;
    for (std::int32_t c = 0; c < kCount; ++c) least = bits[c] < least ? bits[c] : least;
    for (std::int32_t c = 0; c < kCount; ++c) {
      const std::int32_t found = c + (bits[c] != least) * kCount;
      place = found < place ? found : place;
    }
    out[i * step] = static_cast<std::uint8_t>(place);
  }
}

template <class Simd>
constexpr Kernels kKernelsWith = {score_with<Simd>, centroid_scores_with<Simd>, nearest_with<Simd>};

}  // namespace
}  // namespace ck::cpu
