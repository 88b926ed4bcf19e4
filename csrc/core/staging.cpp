#include "core/staging.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/aligned.h"
#include "core/thread_pool.h"

namespace ck {
namespace {

constexpr size_t kBatchFloats = size_t{4} << 20;
constexpr size_t kTaskFloats = size_t{64} << 10;

// Two rows this long have a dot product and a squared distance that still fit in float32.
constexpr double kMaxLength = 1e18;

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

// Returns the row's length.
double stage_row(const float* row, size_t dim, Metric metric, float* out) {
  const double length = length_of(row, dim);
  if (metric == Metric::cosine && length > 0) {
    const double scale = 1 / length;
    for (size_t i = 0; i < dim; ++i) out[i] = static_cast<float>(row[i] * scale);
  } else {
    std::copy_n(row, dim, out);
  }
  std::fill(out + dim, out + padded_width(dim), 0.0f);
  return length;
}

void check_length(double length, Metric metric, const char* name, size_t row) {
  const auto refuse = [&](const char* why) {
    throw std::invalid_argument("row " + std::to_string(row) + " of " + name + why);
  };
  if (!std::isfinite(length)) {
    refuse(" holds NaN, infinity or a value too large for float32. Remove or replace it.");
  }
  if (metric != Metric::cosine && length > kMaxLength) {
    refuse(" has a norm above 1e18, so its scores could overflow float32. Scale the data down.");
  }
}

}  // namespace

size_t batch_rows(size_t dim) { return ceil_div(kBatchFloats, padded_width(dim)); }

void for_each_batch(Rows rows, Metric metric, const char* name,
                    const std::function<void(size_t, Rows)>& use) {
  const size_t width = padded_width(rows.cols);
  const size_t step = std::min(batch_rows(rows.cols), rows.rows);
  const size_t task_rows = ceil_div(kTaskFloats, width);
  const AlignedFloats staged = allocate_floats(step * width);
  std::vector<double> lengths(step);

  for (size_t first = 0; first < rows.rows; first += step) {
    const Rows batch = rows.row_slice(first, step);
    parallel_for(ceil_div(batch.rows, task_rows), [&](size_t task) {
      const size_t end = std::min(batch.rows, (task + 1) * task_rows);
      for (size_t i = task * task_rows; i < end; ++i) {
        lengths[i] = stage_row(batch.row(i), batch.cols, metric, &staged[i * width]);
      }
    });
    // Checked in order, so that the row named is the first bad one whatever the threads did.
    for (size_t i = 0; i < batch.rows; ++i) check_length(lengths[i], metric, name, first + i);
    use(first, Rows{staged.get(), batch.rows, width});
  }
}

}  // namespace ck
