#include "core/search/staging.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <vector>

#include "cpu/array/walk.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

constexpr Index kTaskFloats = Index{64} << 10;

// In double, no float32 square overflows or vanishes. Separate sums let the loop vectorise.
double length_of(const float* row, size_t dim) {
  constexpr size_t kSums = 8;
  double sums[kSums] = {};
  size_t i = 0;
  for (; i + kSums <= dim; i += kSums) {
    for (size_t j = 0; j < kSums; ++j) sums[j] += double{row[i + j]} * row[i + j];
  }
  for (; i < dim; ++i) sums[0] += double{row[i]} * row[i];
  return std::sqrt(std::accumulate(sums, sums + kSums, 0.0));
}

template <class T>
Fault stage_row(Rows rows, size_t index, Staging how, T* out) {
  const float* const row = rows.row(index);
  const double length = length_of(row, rows.cols);
  float largest = 0;  // It matters only in a row this long.
  for (size_t i = 0; length > 65504 && i < rows.cols; ++i)
    largest = std::max(largest, std::abs(row[i]));
  const double scale = how.normalise && length > 0 ? 1 / length : 1;
  for (size_t i = 0; i < rows.cols; ++i) out[i] = cast<T>(static_cast<float>(row[i] * scale));
  std::fill(out + rows.cols, out + how.width, T{});
  return fault_of(how, index, length, largest);
}

template <class T>
Fault stage_rows(Rows rows, size_t row, size_t end, Staging how, T* out) {
  Fault fault = kNoFault;
#ifdef CK_X86_KERNELS
  constexpr size_t kStep = sizeof(__m128i) / sizeof(T);
  if (how.bypass_cache && how.width % kStep == 0) {
    std::vector<T> staged(how.width);
    for (; row < end && fault == kNoFault; ++row) {
      fault = stage_row(rows, row, how, staged.data());
      for (size_t i = 0; i < how.width; i += kStep) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(out + row * how.width + i),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(&staged[i])));
      }
    }
    _mm_sfence();
  }
#endif
  for (; row < end && fault == kNoFault; ++row) {
    fault = stage_row(rows, row, how, out + row * how.width);
  }
  return fault;
}

}  // namespace

Fault Cpu::stage(Rows rows, Staging how, void* out) {
  std::mutex mutex;
  Fault first = kNoFault;
  for_each_piece(rows.rows, pieces(kTaskFloats, how.width), [&](Index row, Index end) {
    const Fault fault = how.dtype == DType::float16
                            ? stage_rows(rows, row, end, how, static_cast<Half*>(out))
                            : stage_rows(rows, row, end, how, static_cast<float*>(out));
    const std::lock_guard lock(mutex);
    first = std::min(first, fault);
  });
  return first;
}

void Cpu::decode_keys(Score kind, size_t count, float* scores, std::int64_t* ids) {
  for (size_t i = 0; i < count; ++i) decode_key(kind, scores[i], ids[i]);
}

}  // namespace ck::cpu
