#include "core/search/flat_index.h"

#include <algorithm>

#include "core/array/copy.h"
#include "core/runtime/errors.h"

namespace ck {

FlatIndex::FlatIndex(Backend& backend, Metric metric, size_t dim, DType dtype)
    : SearchIndex(backend, metric, dim, dtype),
      store_(backend.make_vector_store(score_kind(metric), format_)) {}

void FlatIndex::append(size_t start, const Array& vectors, Staging how, bool lasting) {
  if (streamed_ > 0) return append_on_host(start, vectors, how, lasting);
  try {
    grow(*store_, capacity_, start, start + vectors.shape[0]);
  } catch (const OutOfMemoryError&) {
    if (!backend_.device) throw;
    if (!window_) open_window();
    return append_on_host(start, vectors, how, lasting);
  }
  for_each_batch(vectors, backend_, how, "vectors", [&](size_t first, const Array& batch) {
    store_->write(start + first, batch.shape[0], batch.data);
  });
}

// With less room than the smallest window, the GPU counts as full.
void FlatIndex::open_window() {
  constexpr size_t kLeastBytes = size_t{256} << 10;
  auto window = backend_.make_vector_store(score_kind(metric_), format_);
  for (window_rows_ = batch_rows(format_.width);; window_rows_ /= 2) {
    try {
      window->reserve(window_rows_, 0);
      break;
    } catch (const OutOfMemoryError&) {
      if (window_rows_ / 2 * format_.bytes() < kLeastBytes) throw;
    }
  }
  window_ = std::move(window);
}

void FlatIndex::append_on_host(size_t start, const Array& vectors, Staging how, bool lasting) {
  const size_t count = vectors.shape[0];
  const Segment* const last = segments_.empty() ? nullptr : &segments_.back();
  const bool continues = !lasting && last && !last->staging &&
                         last->count + count <= static_cast<size_t>(last->rows.shape[0]);
  Segment segment = continues ? *last : Segment{start, 0, vectors, how};
  if (!continues && !lasting) {
    // Room for later rows keeps the number of segments logarithmic.
    const size_t room = std::max(count, last && !last->staging ? last->count * 3 / 2 : 0);
    segment.rows =
        empty(cpu::backend(), {static_cast<Index>(room), static_cast<Index>(how.width)}, how.dtype);
    segment.staging.reset();
  }
  for_each_batch(vectors, backend_, how, "vectors", [&](size_t first, const Array& batch) {
    if (!lasting) copy_into(slice(segment.rows, 0, segment.count + first, batch.shape[0]), batch);
  });
  segment.count += count;
  const Exclusive exclusive(*this);
  (continues ? segments_.back() : segments_.emplace_back()) = segment;
  streamed_ += count;
}

void FlatIndex::for_each_streamed(size_t begin, size_t end, size_t most_rows,
                                  const std::function<void(size_t, const Array&)>& use) const {
  for (const Segment& segment : segments_) {
    const size_t stop = std::min(end, segment.first + segment.count);
    for (size_t id = std::max(begin, segment.first); id < stop; id += most_rows) {
      const Array rows = slice(segment.rows, 0, id - segment.first, std::min(most_rows, stop - id));
      if (!segment.staging) {
        use(id, rows);
        continue;
      }
      for_each_batch(rows, backend_, *segment.staging, "the changed part of the memory map",
                     [&](size_t first, const Array& batch) { use(id + first, batch); });
    }
  }
}

void FlatIndex::top_k(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const {
  const size_t resident = segments_.empty() ? count : std::min(count, segments_[0].first);
  if (resident > 0) store_->top_k(queries, resident, mask, out.col_slice(0, resident));
  if (resident == count) return;

  const std::lock_guard lock(window_mutex_);
  std::vector<Key> found, merged;
  for_each_streamed(resident, count, window_rows_, [&](size_t first, const Array& rows) {
    const size_t held = rows.shape[0], k = std::min(out.cols, held);
    found.assign(queries.rows * k, kNoKey);
    merged.resize(out.cols + k);
    window_->write(0, held, rows.data);
    window_->top_k(queries, held, mask ? mask + first : nullptr, {found.data(), queries.rows, k});
    for (Key& key : found) key += key == kNoKey ? 0 : first;
    for (size_t q = 0; q < queries.rows; ++q) {
      const Key* const some = found.data() + q * k;
      std::merge(out.row(q), out.row(q) + out.cols, some, some + k, merged.begin());
      std::copy_n(merged.begin(), out.cols, out.row(q));
    }
  });
}

Array FlatIndex::read(size_t first, size_t count) const {
  const Array rows =
      empty(cpu::backend(), {static_cast<Index>(count), static_cast<Index>(format_.width)},
            format_.dtype);
  const auto access = share();
  const size_t end = first + count;
  const size_t resident = segments_.empty() ? end : std::min(end, segments_[0].first);
  if (first < resident) store_->read(first, resident - first, rows.data);
  for_each_streamed(first, end, batch_rows(format_.width), [&](size_t id, const Array& some) {
    copy_into(slice(rows, 0, id - first, some.shape[0]), some);
  });
  return slice(rows, 1, 0, dim_);
}

}  // namespace ck
