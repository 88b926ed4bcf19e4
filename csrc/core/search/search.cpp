#include "core/search/search.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "core/array/copy.h"
#include "core/runtime/errors.h"
#include "core/runtime/gpu.h"
#include "core/runtime/interrupt.h"
#include "core/runtime/nvtx.h"
#include "core/runtime/thread_pool.h"

namespace ck {
namespace {

using std::to_string;

// Removed rows are still scored. Once they are one in this many, the rest are copied.
constexpr size_t kRowsPerRemoved = 8;

// The mask where a store on `backend` can read it, ordered before the current stream's next work.
Array within_reach(const Array& mask, Backend& backend) {
  const bool is_near = !mask.backend().device || &mask.backend() == &backend;
  const Array bools = is_near ? as_contiguous(mask) : copy(mask, cpu::backend(), mask.dtype);
  bools.storage->use(Access::read);
  return bools;
}

// Turns a mask of the rows that are left into one of all rows. Both arguments are on the host.
Array with_removed(const Array& mask, const RowIds::View& view) {
  const Array all = empty(cpu::backend(), {static_cast<Index>(view.rows)}, mask.dtype);
  const std::uint8_t* const live = view.mask();
  const char* next = mask.data;
  char* const out = all.data;
  for (size_t row = 0; row < view.rows; ++row) out[row] = live[row] ? *next++ : 0;
  return all;
}

// The rows that are left without `dropped`, which is in order. The view is on the host.
RowList rows_left(const RowIds::View& view, const std::vector<Row>& dropped = {}) {
  RowList list{view.rows - view.removed - dropped.size(), {}};
  if (list.size == view.rows) return list;
  list.listed.reserve(list.size);
  auto next = dropped.begin();
  for (Row row = 0; row < view.rows; ++row) {
    if (next != dropped.end() && *next == row) {
      ++next;
    } else if (view.removed == 0 || view.mask()[row]) {
      list.listed.push_back(row);
    }
  }
  return list;
}

// A fraction of a second on the CPU, in whole groups of the queries that share a pass over the
// rows.
size_t queries_between_signals(size_t rows, size_t dim) {
  constexpr size_t kGroup = 64, kProductsPerThread = size_t{1} << 34;
  return kGroup * ceil_div(kProductsPerThread * thread_count(), kGroup * rows * (dim + 32));
}

}  // namespace

Array cosine_similarity(Backend& backend, const Array& queries, const Array& vectors) {
  const NvtxRange range("cukernels.cosine_similarity");
  check_same_dim(queries, "queries", vectors.shape[1], "vectors");
  const bool halves = queries.dtype == DType::float16 && vectors.dtype == DType::float16 &&
                      backend.device && static_cast<Gpu&>(backend).has_tensor_cores();
  const RowFormat format(vectors.shape[1], halves ? DType::float16 : DType::float32);
  const Staging how{!halves, format.dtype, format.width};
  const bool on_host = !queries.backend().device && !vectors.backend().device;
  const Array out = empty(on_host ? cpu::backend() : backend, {queries.shape[0], vectors.shape[0]},
                          DType::float32);
  const auto store = backend.make_vector_store(Score::dot, format);
  // Each vector is needed once, so the store holds only a batch of them at a time.
  if (!halves) store->reserve(std::min<size_t>(vectors.shape[0], batch_rows(format.width)), 0);
  for_each_batch(queries, backend, how, "queries", [&](size_t first_query, const Array& some) {
    const Matrix<float> band = matrix_of<float>(out).row_slice(first_query, some.shape[0]);
    for_each_batch(vectors, backend, how, "vectors", [&](size_t first, const Array& batch) {
      const Matrix<float> part = band.col_slice(first, batch.shape[0]);
      if (halves) {
        return static_cast<Gpu&>(backend).half_cosines(matrix_of<const Half>(some),
                                                       matrix_of<const Half>(batch), part);
      }
      store->write(0, batch.shape[0], batch.data);
      store->scores(matrix_of<const float>(some), part);
    });
  });
  return out;
}

std::vector<Id> Snapshot::ids(size_t first, size_t count) const {
  return rows->ids.of(list.part(first, count));
}

bool Snapshot::is_numbered() const {
  if (next_id != list.size) return false;
  if (list.listed.empty() && rows->ids.state().numbered) return true;
  bool numbered = true;
  for_each_part(list, sizeof(Id), [&](size_t first, const std::vector<Row>& which) {
    for (const Id id : rows->ids.of(which)) numbered = numbered && id == static_cast<Id>(first++);
  });
  return numbered;
}

std::shared_ptr<IndexRows> Snapshot::copy(Backend& target) const {
  const std::shared_ptr<IndexRows> result = rows->copy(list, target);
  for_each_part(list, sizeof(Id), [&](size_t, const std::vector<Row>& which) {
    result->ids.append(rows->ids.of(which).data(), which.size(), [](size_t) {});
  });
  result->ids.raise_next(next_id);
  return result;
}

std::shared_ptr<IndexRows> SearchIndex::rows() const {
  const std::lock_guard lock(replacing_);
  return rows_;
}

size_t SearchIndex::size() const {
  const RowIds::State state = rows()->ids.state();
  return state.rows - state.removed;
}

Snapshot SearchIndex::snapshot() const {
  const auto held = rows();
  const RowIds::View view = held->ids.view(cpu::backend());
  return {held, rows_left(view), view.next};
}

Snapshot SearchIndex::pick(const Id* ids, size_t count) const {
  const auto held = rows();
  std::vector<Row> found = held->ids.find(ids, count);
  const size_t missing = std::find(found.begin(), found.end(), kNoRow) - found.begin();
  if (missing < count) {
    throw std::invalid_argument("id " + to_string(ids[missing]) +
                                " is not in the index. Pass only those in index.ids.");
  }
  return {held, {count, std::move(found)}, held->ids.state().next};
}

Id SearchIndex::extend(const Id* ids, size_t count,
                       const std::function<void(IndexRows&, size_t)>& write) {
  const std::lock_guard changing(changing_);
  return rows_->ids.append(ids, count, [&](size_t start) { write(*rows_, start); });
}

Id SearchIndex::add(const Array& vectors, const Id* ids, bool prepared, bool lasting) {
  const NvtxRange range("cukernels.add");
  rows()->check_dim(vectors, "vectors");
  return extend(ids, vectors.shape[0], [&](IndexRows& held, size_t start) {
    held.append(start, vectors, held.staging(prepared), lasting);
  });
}

size_t SearchIndex::remove(const Id* ids, size_t count) {
  const NvtxRange range("cukernels.remove");
  const std::lock_guard changing(changing_);
  std::vector<Row> dropped = rows_->ids.find(ids, count);
  dropped.erase(std::remove(dropped.begin(), dropped.end(), kNoRow), dropped.end());
  std::sort(dropped.begin(), dropped.end());
  dropped.erase(std::unique(dropped.begin(), dropped.end()), dropped.end());
  if (dropped.empty()) return 0;
  const RowIds::State state = rows_->ids.state();
  const bool is_sparse = (state.removed + dropped.size()) * kRowsPerRemoved >= state.rows;
  if (is_sparse && compact(dropped)) return dropped.size();
  check_interrupt();
  rows_->ids.remove(dropped);
  return dropped.size();
}

// Returns false if there is no room for the copy. Removing must work on a full device too.
bool SearchIndex::compact(const std::vector<Row>& dropped) {
  std::shared_ptr<IndexRows> other;
  try {
    const RowIds::View view = rows_->ids.view(cpu::backend());
    other = Snapshot{rows_, rows_left(view, dropped), view.next}.copy(rows_->backend());
  } catch (const OutOfMemoryError&) {
    return false;
  } catch (const std::bad_alloc&) {
    return false;
  }
  check_interrupt();
  const std::lock_guard lock(replacing_);
  rows_.swap(other);
  return true;
}

std::pair<Array, Array> SearchIndex::search(const Array& queries, size_t k,
                                            std::optional<Array> mask) const {
  const NvtxRange range("cukernels.search");
  const std::shared_ptr<const IndexRows> held = rows();
  held->check_dim(queries, "queries");
  Backend &backend = held->backend(), &host = cpu::backend();
  const RowIds::View view = held->ids.view(mask ? host : backend);
  const size_t count = view.rows, left = count - view.removed;
  if (mask && static_cast<size_t>(mask->size()) != left) {
    throw std::invalid_argument("mask has " + to_string(mask->size()) +
                                " entries, but the index holds " + to_string(left) +
                                " vectors. Pass one bool for each of index.ids.");
  }
  if (mask && left > 0) {
    mask = view.removed > 0 ? with_removed(within_reach(*mask, host), view)
                            : within_reach(*mask, backend);
  }
  const auto* const allowed =
      mask ? reinterpret_cast<const std::uint8_t*>(mask->data) : view.mask();
  const Among among{count, allowed, view.ascending};

  // Ids are on the host.
  const bool stays = queries.backend().device && view.numbered && held->streamed() == 0;
  Backend& place = stays ? backend : host;
  const Dims shape{queries.shape[0], static_cast<Index>(k)};
  const Array scores = empty(place, shape, DType::float32), ids = empty(place, shape, DType::int64);
  // A key is as wide as an id, so the result's own memory holds the keys until they are decoded.
  const Key none = kNoKey;
  fill(ids, &none);
  Staging how = held->staging(false);
  how.dtype = DType::float32;
  how.is_query = true;
  for_each_batch(queries, backend, how, "queries", [&](size_t first, const Array& batch) {
    if (left == 0) return;
    const size_t given = batch.shape[0];
    const Matrix<Key> keys = matrix_of<Key>(ids).row_slice(first, given).col_slice(0, count);
    const size_t step = backend.device ? given : queries_between_signals(count, queries.shape[1]);
    for (size_t at = 0; at < given; at += step) {
      if (at > 0) check_interrupt();  // Without the lock, since a handler may use the index.
      const auto access = held->share();
      held->top_k(slice(batch, 0, at, step), among, keys.row_slice(at, step));
    }
  });
  Id* const found = reinterpret_cast<Id*>(ids.data);
  place.decode_keys(held->kind(), ids.size(), reinterpret_cast<float*>(scores.data), found);
  if (!view.numbered) held->ids.translate(found, ids.size());
  return {scores, ids};
}

}  // namespace ck
