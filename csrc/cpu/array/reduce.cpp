// Short runs are summed in the elements' own precision, which vectorises well, and their sums in
// double. The order depends on the shape alone, so the result does not vary with the threads.
#include <vector>

#include "core/array/fold.h"
#include "cpu/array/general.h"
#include "cpu/array/walk.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

constexpr Index kRun = 8;         // Additions in a row before a sum moves to double.
constexpr Index kColumns = 2048;  // Summed side by side, in the first-level cache.

template <class T>
double sum_row(const T* in, Index length) {
  constexpr Index kLanes = 16;
  double total = 0;
  Index i = 0;
  if (length >= kRun * kLanes) {
    double totals[kLanes] = {};
    for (; i + kRun * kLanes <= length; i += kRun * kLanes) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        Wide<T> sum = 0;
        for (Index j = 0; j < kRun; ++j) sum += cast<Wide<T>>(in[i + j * kLanes + lane]);
        totals[lane] += sum;
      }
    }
    for (double part : totals) total += part;
  }
  for (; i < length; ++i) total += cast<double>(in[i]);
  return total;
}

template <class T>
void sum_columns(const T* in, Index length, Index stride, Index width, double* totals) {
  std::fill_n(totals, width, 0.0);
  Index row = 0;
  for (; row + kRun <= length; row += kRun) {
    for (Index col = 0; col < width; ++col) {
      Wide<T> sum = 0;
      for (Index j = 0; j < kRun; ++j) sum += cast<Wide<T>>(in[(row + j) * stride + col]);
      totals[col] += sum;
    }
  }
  for (; row < length; ++row) {
    for (Index col = 0; col < width; ++col) totals[col] += cast<double>(in[row * stride + col]);
  }
}

// Up to one run of rows needs no totals.
template <class T, class Out>
void sum_few_rows(const T* in, Index length, Index stride, Index width, double divisor, Out* out) {
  Wide<T> sums[kColumns];
  for (Index col = 0; col < width; ++col) sums[col] = Wide<T>{0} + cast<Wide<T>>(in[col]);
  for (Index row = 1; row < length; ++row) {
    for (Index col = 0; col < width; ++col) sums[col] += cast<Wide<T>>(in[row * stride + col]);
  }
  const auto by = static_cast<Wide<T>>(divisor);
  for (Index col = 0; col < width; ++col)
    out[col] = cast<Out>(by == 1 ? sums[col] : sums[col] / by);
}

// Cuts the middle axis into `parts`, and writes an (outer, parts, inner) array.
template <class In, class Out>
void sum_parts(const Reduction& work, Index parts) {
  const Index part_length = pieces(work.length, parts);
  const Index bands = pieces(work.inner, kColumns);
  const Index unit_items = std::max<Index>(part_length, 1) * std::min(work.inner, kColumns);
  const In* const in = static_cast<const In*>(work.in);
  Out* const out = static_cast<Out*>(work.out);

  const auto sum_units = [&](Index unit, Index end) {
    if (work.inner == 1 && parts == 1) {  // Rows may be too short to pay for the divisions below.
      for (; unit < end; ++unit) {
        out[unit] = cast<Out>(sum_row(in + unit * work.length, work.length) / work.divisor);
      }
    }
    double totals[kColumns];
    for (; unit < end; ++unit) {
      const Index line = unit / bands, col = unit % bands * kColumns;
      const Index first = std::min(line % parts * part_length, work.length);
      const Index length = std::min(part_length, work.length - first);
      const Index width = std::min(kColumns, work.inner - col);
      const In* const start = in + (line / parts * work.length + first) * work.inner + col;
      Out* const results = out + line * work.inner + col;
      if (length > 0 && length <= kRun && std::is_same_v<In, Out>) {
        sum_few_rows(start, length, work.inner, width, work.divisor, results);
        continue;
      }
      if (work.inner == 1) {
        totals[0] = sum_row(start, length);
      } else {
        sum_columns(start, length, work.inner, width, totals);
      }
      for (Index i = 0; i < width && work.divisor != 1; ++i) totals[i] /= work.divisor;
      for (Index i = 0; i < width; ++i) results[i] = cast<Out>(totals[i]);
    }
  };
  for_each_piece(work.outer * parts * bands, pieces(4 * kTaskItems, unit_items), sum_units);
}

template <class T>
void sum(const Reduction& work) {
  // Parts are long enough that their sums take little memory beside the input.
  constexpr Index kMinPart = 512;
  const Index parts = pieces(work.length, std::max(kMinPart, 4 * kTaskItems / work.inner));
  if (parts <= 1) return sum_parts<T, T>(work, 1);
  std::vector<double> partial(work.outer * parts * work.inner);
  Reduction first = work, second = work;
  first.out = partial.data();
  first.divisor = 1;
  sum_parts<T, double>(first, parts);
  second.in = partial.data();
  second.length = parts;
  sum_parts<double, T>(second, 1);
}

}  // namespace

void Cpu::reduce(const Reduction& work) {
  if (!is_float_sum(work)) return fold(work);
  with_float_type(work.dtype, [&](auto type) { sum<decltype(type)>(work); });
}

}  // namespace ck::cpu
