// Turns a caller's rows into the form that stores take, a bounded batch at a time.
#pragma once

#include <functional>

#include "core/array/array.h"
#include "core/search/vector_store.h"

namespace ck {

enum class Metric { cosine, dot, l2 };

constexpr Score score_kind(Metric metric) {
  return metric == Metric::l2 ? Score::squared_l2 : Score::dot;
}

// Rows are checked, scaled to length 1 if asked, converted and padded.
struct Staging {
  bool normalise;
  DType dtype;
  size_t width;
  bool is_query = false;
  bool bypass_cache = false;  // See copy_past_cache().
};

// What a row's elements are multiplied by. A query is not kept, and gets a float32 if one is near:
// the processor multiplies by that several times as fast.
CK_HOST_DEVICE inline double scale_of(Staging how, double length) {
  const double scale = how.normalise && length > 0 ? 1 / length : 1;
  return how.is_query && scale > 1e-30 && scale < 1e30 ? static_cast<float>(scale) : scale;
}

// The first bad row above what is wrong with it, so that the least of several is the first.
using Fault = unsigned long long;
constexpr Fault kNoFault = ~Fault{0};
enum Flaw : Fault { kNotFinite, kOverflowsHalf, kTooLong, kFlaws };

CK_HOST_DEVICE inline Fault fault_of(Staging how, size_t row, double length, float largest) {
  constexpr double kMaxLength = 1e18;  // A dot product and a squared distance still fit in float32.
  if (!(length < 1e300)) return row * kFlaws + kNotFinite;
  if (how.dtype == DType::float16 && largest >= 65520.0f) return row * kFlaws + kOverflowsHalf;
  return !how.normalise && length > kMaxLength ? row * kFlaws + kTooLong : kNoFault;
}

// The most rows that one batch holds.
size_t batch_rows(size_t width);

// Views a two-dimensional array whose rows are contiguous.
template <class T>
Matrix<T> matrix_of(const Array& array) {
  return {reinterpret_cast<T*>(array.data), static_cast<size_t>(array.shape[0]),
          static_cast<size_t>(array.shape[1]), static_cast<size_t>(array.strides[0])};
}

// Calls use(first_row, batch) for each batch of `rows`, which may have any type, layout and
// device. A batch is contiguous, and on the CPU if `rows` is, else on `target`. A row that could
// give a score that is not finite is refused as a row of `name`.
void for_each_batch(const Array& rows, Backend& target, Staging how, const char* name,
                    const std::function<void(size_t, const Array&)>& use);

}  // namespace ck
