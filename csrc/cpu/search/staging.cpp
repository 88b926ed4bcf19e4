#include "core/search/staging.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <mutex>
#include <numeric>
#include <vector>

#include "core/runtime/past_cache.h"
#include "cpu/array/walk.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

constexpr Index kTaskFloats = Index{64} << 10;
constexpr size_t kCachedFloats = 4096;

// In double, no float32 square overflows or vanishes. Separate sums let the loop vectorise.
double length_of(const float* row, size_t dim) {
  constexpr size_t kSums = 16;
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
  const auto multiply = [&](auto by) {
    for (size_t i = 0; i < rows.cols; ++i) out[i] = cast<T>(static_cast<float>(row[i] * by));
  };
  const double scale = scale_of(how, length);
  const auto narrowed = static_cast<float>(std::min<double>(scale, FLT_MAX));
  narrowed == scale ? multiply(narrowed) : multiply(scale);
  std::fill(out + rows.cols, out + how.width, T{});
  return fault_of(how, index, length, largest);
}

template <class T>
Fault stage_rows(Rows rows, size_t row, size_t end, Staging how, T* out) {
  const size_t step = ceil_div(kCachedFloats, how.width);
  std::vector<T> cached(how.bypass_cache ? step * how.width : 0);
  for (; row < end; row += step) {
    const size_t count = std::min(step, end - row);
    T* const to = how.bypass_cache ? cached.data() : out + row * how.width;
    for (size_t i = 0; i < count; ++i) {
      const Fault fault = stage_row(rows, row + i, how, to + i * how.width);
      if (fault != kNoFault) return fault;
    }
    if (how.bypass_cache) copy_past_cache(out + row * how.width, to, count * how.width * sizeof(T));
  }
  return kNoFault;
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
