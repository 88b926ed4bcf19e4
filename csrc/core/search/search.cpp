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

void check_same_dim(const Array& rows, const char* name, size_t dim, const char* owner) {
  if (static_cast<size_t>(rows.shape[1]) == dim) return;
  throw std::invalid_argument(std::string(name) + " have dimension " + to_string(rows.shape[1]) +
                              ", but " + owner + " have dimension " + to_string(dim) +
                              ". Pass one vector a row, all of one length.");
}

// The mask where a store on `backend` can read it, ordered before the current stream's next work.
Mask within_reach(const Mask& mask, Backend& backend) {
  Backend& holder = mask.storage->backend;
  mask.storage->use(Access::read);
  if (!holder.device || &holder == &backend) return mask;
  const StoragePtr host = cpu::backend().allocate(mask.size, Memory::device);
  static_cast<Gpu&>(holder).transfer(host->data, *host, mask.data, *mask.storage, mask.size);
  current_stream(holder)->synchronize();
  return {host, reinterpret_cast<const std::uint8_t*>(host->data), mask.size};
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

void SearchIndex::check_dim(const Array& rows, const char* name) const {
  check_same_dim(rows, name, dim_, "the index's vectors");
}

std::shared_lock<std::shared_mutex> SearchIndex::share() const {
  const std::lock_guard turn(turn_);
  return std::shared_lock(access_);
}

void SearchIndex::grow(RowStore& store, size_t& capacity, size_t held, size_t needed) {
  if (needed <= capacity) return;
  const Exclusive exclusive(*this);
  size_t wanted = std::max(needed, capacity + capacity / 2);
  try {
    store.reserve(wanted, held);
  } catch (const OutOfMemoryError&) {
    if (wanted == needed) throw;
    wanted = needed;
    store.reserve(wanted, held);
  }
  capacity = wanted;
}

size_t SearchIndex::extend(size_t count, const std::function<void(size_t)>& write) {
  const std::lock_guard adding(adding_);
  const size_t start = size_;
  if (count > kMaxRows - start) {
    throw std::invalid_argument("an index holds at most " + to_string(kMaxRows) +
                                " vectors. Split them over several indexes.");
  }
  if (count > 0) write(start);
  size_ = start + count;
  return start;
}

size_t SearchIndex::add(const Array& vectors, bool prepared, bool lasting) {
  const NvtxRange range("cukernels.add");
  check_dim(vectors, "vectors");
  return extend(vectors.shape[0],
                [&](size_t start) { append(start, vectors, staging(prepared), lasting); });
}

std::pair<Array, Array> SearchIndex::search(const Array& queries, size_t k,
                                            std::optional<Mask> mask) const {
  const NvtxRange range("cukernels.search");
  check_dim(queries, "queries");
  const size_t count = size_;
  if (mask && mask->size != count) {
    throw std::invalid_argument("mask has " + to_string(mask->size) +
                                " entries, but the index holds " + to_string(count) +
                                " vectors. Pass one bool for each vector.");
  }
  if (mask && count > 0) mask = within_reach(*mask, backend_);

  Backend& place = queries.backend().device && !merges_on_host() ? backend_ : cpu::backend();
  const Dims shape{queries.shape[0], static_cast<Index>(k)};
  const Array scores = empty(place, shape, DType::float32), ids = empty(place, shape, DType::int64);
  // A key is as wide as an id, so the result's own memory holds the keys until they are decoded.
  const Key none = kNoKey;
  fill(ids, &none);
  const Staging how{metric_ == Metric::cosine, DType::float32, format_.width};
  for_each_batch(queries, backend_, how, "queries", [&](size_t first, const Array& batch) {
    if (count == 0) return;
    const Rows given = matrix_of<const float>(batch);
    const Matrix<Key> keys = matrix_of<Key>(ids).row_slice(first, given.rows).col_slice(0, count);
    const size_t step = backend_.device ? given.rows : queries_between_signals(count, dim_);
    for (size_t at = 0; at < given.rows; at += step) {
      if (at > 0) check_interrupt();  // Without the lock, since a handler may use the index.
      const auto access = share();
      top_k(given.row_slice(at, step), count, mask ? mask->data : nullptr,
            keys.row_slice(at, step));
    }
  });
  place.decode_keys(score_kind(metric_), ids.size(), reinterpret_cast<float*>(scores.data),
                    reinterpret_cast<std::int64_t*>(ids.data));
  return {scores, ids};
}

}  // namespace ck
