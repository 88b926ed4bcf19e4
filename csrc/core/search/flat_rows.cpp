#include "core/search/flat_rows.h"

#include <algorithm>
#include <cstring>

#include "core/array/copy.h"
#include "core/runtime/errors.h"

namespace ck {

FlatRows::FlatRows(Backend& backend, Metric metric, size_t dim, DType dtype)
    : IndexRows(backend, metric, dim, dtype),
      store_(backend.make_vector_store(score_kind(metric), format_)) {}

void FlatRows::append(size_t start, const Array& vectors, Staging how, bool lasting) {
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
void FlatRows::open_window() {
  constexpr size_t kLeastBytes = size_t{256} << 10;
  auto window = std::make_shared<Window>();
  window->store = backend_.make_vector_store(score_kind(metric_), format_);
  for (window->rows = batch_rows(format_.width);; window->rows /= 2) {
    try {
      window->store->reserve(window->rows, 0);
      break;
    } catch (const OutOfMemoryError&) {
      if (window->rows / 2 * format_.bytes() < kLeastBytes) throw;
    }
  }
  window_ = std::move(window);
}

void FlatRows::append_on_host(size_t start, const Array& vectors, Staging how, bool lasting) {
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

void FlatRows::for_each_streamed(size_t begin, size_t end, size_t most_rows,
                                 const std::function<void(size_t, const Array&)>& use) const {
  for (const Segment& segment : segments_) {
    const size_t stop = std::min(end, segment.first + segment.count);
    for (size_t row = std::max(begin, segment.first); row < stop; row += most_rows) {
      const Array rows =
          slice(segment.rows, 0, row - segment.first, std::min(most_rows, stop - row));
      if (!segment.staging) {
        use(row, rows);
        continue;
      }
      for_each_batch(rows, backend_, *segment.staging, "the changed part of the memory map",
                     [&](size_t first, const Array& batch) { use(row + first, batch); });
    }
  }
}

void FlatRows::top_k(const Array& queries, const Among& among, Matrix<Key> out) const {
  top_k_by_id(queries, among, out, [&](Rows some, Matrix<Key> keys) {
    top_k_by_row(some, among.count, among.mask, keys);
  });
}

void FlatRows::top_k_by_row(Rows queries, size_t count, const std::uint8_t* mask,
                            Matrix<Key> out) const {
  const size_t resident = segments_.empty() ? count : std::min(count, segments_[0].first);
  if (resident == count) return store_->top_k(queries, count, mask, out);

  // The parts may take paths that round differently. Scored again, copies of a vector tie.
  std::vector<Key> named, found, merged;
  const auto merge_part = [&](const VectorStore& store, size_t first, size_t held) {
    const size_t k = std::min(out.cols, held);
    named.assign(queries.rows * k, kNoKey);
    found.assign(queries.rows * k, kNoKey);
    merged.resize(out.cols + k);
    store.top_k(queries, held, mask ? mask + first : nullptr, {named.data(), queries.rows, k});
    store.rescore(queries, {named.data(), queries.rows, k}, {found.data(), queries.rows, k});
    for (Key& key : found) key += key == kNoKey ? 0 : first;
    for (size_t q = 0; q < queries.rows; ++q) {
      const Key* const some = found.data() + q * k;
      std::merge(out.row(q), out.row(q) + out.cols, some, some + k, merged.begin());
      std::copy_n(merged.begin(), out.cols, out.row(q));
    }
  };
  if (resident > 0) merge_part(*store_, 0, resident);
  const std::lock_guard lock(window_->mutex);
  for_each_streamed(resident, count, window_->rows, [&](size_t first, const Array& rows) {
    window_->store->write(0, rows.shape[0], rows.data);
    merge_part(*window_->store, first, rows.shape[0]);
  });
}

void FlatRows::read(const std::vector<Row>& which, char* out) const {
  const auto access = share();
  const size_t resident = segments_.empty() ? kMaxRows : segments_[0].first;
  for (size_t begin = 0, end = 1; begin < which.size(); begin = end++) {
    char* const to = out + begin * format_.bytes();
    const size_t first = which[begin];
    if (first < resident) {
      while (end < which.size() && which[end] < resident) ++end;
      store_->read(&which[begin], end - begin, to);
      continue;
    }
    while (end < which.size() && which[end] == which[end - 1] + 1) ++end;
    for_each_streamed(first, first + end - begin, batch_rows(format_.width),
                      [&](size_t row, const Array& some) {
                        std::memcpy(to + (row - first) * format_.bytes(), some.data, some.bytes());
                      });
  }
}

// A copy of the rest can then stay there too, and be not much slower. Rows of a memory map do not
// count, since a copy would take memory that they do not.
bool FlatRows::is_mostly_on_host() const {
  const auto access = share();
  size_t held = 0;
  for (const Segment& segment : segments_) held += segment.staging ? 0 : segment.count;
  return 2 * held >= ids.state().rows;
}

std::shared_ptr<IndexRows> FlatRows::copy(const RowList& list, Backend& target) const {
  const auto result = std::make_shared<FlatRows>(target, metric_, dim_, format_.dtype);
  const auto read_rows = [&](const std::vector<Row>& which, char* out) { read(which, out); };
  try {
    result->grow(*result->store_, result->capacity_, 0, list.size);
  } catch (const OutOfMemoryError&) {
    const bool stays = &target == &backend_;
    if (!target.device || (stays && !is_mostly_on_host())) throw;
    if (stays) {
      result->window_ = window_;
    } else {
      result->open_window();
    }
    const Pooled<std::uint32_t> room(cpu::backend(), list.size * format_.bytes() / 4);
    const Array rows =
        reshape(room.as_array(format_.dtype), {-1, static_cast<Index>(format_.width)});
    for_each_part(list, format_.bytes(), [&](size_t first, const std::vector<Row>& which) {
      read(which, rows.data + first * format_.bytes());
    });
    result->segments_.push_back({0, list.size, rows, std::nullopt});
    result->streamed_ = list.size;
    return result;
  }
  copy_rows(list, format_.bytes(), read_rows, *result->store_, target);
  return result;
}

}  // namespace ck
