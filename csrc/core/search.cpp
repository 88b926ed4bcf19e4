#include "core/search.h"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/errors.h"
#include "core/gpu.h"

namespace ck {
namespace {

using std::to_string;

void check_dim(Rows rows, const char* name, size_t dim, const char* owner) {
  if (rows.cols == dim) return;
  throw std::invalid_argument(std::string(name) + " have dimension " + to_string(rows.cols) +
                              ", but " + owner + " have dimension " + to_string(dim) +
                              ". Pass one vector a row, all of one length.");
}

// `keys` may share its memory with `ids`.
void decode(Score kind, const Key* keys, size_t count, float* scores, std::int64_t* ids) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const float worst = kind == Score::dot ? -kInfinity : kInfinity;
  for (size_t i = 0; i < count; ++i) {
    const Key key = keys[i];
    scores[i] = key == kNoKey ? worst : key_score(kind, key);
    ids[i] = key == kNoKey ? -1 : std::int64_t{key_id(key)};
  }
}

}  // namespace

void cosine_similarity(Device device, Rows queries, Rows vectors, Matrix<float> out) {
  const Range range("cukernels.cosine_similarity");
  check_dim(queries, "queries", vectors.cols, "vectors");
  const auto store = make_vector_store(device, Score::dot, padded_width(vectors.cols));
  // Each vector is needed once, so the store holds only a batch of them at a time.
  store->reserve(std::min(vectors.rows, batch_rows(vectors.cols)), 0);
  for_each_batch(queries, Metric::cosine, "queries", [&](size_t first_query, Rows some_queries) {
    const Matrix<float> band = out.row_slice(first_query, some_queries.rows);
    for_each_batch(vectors, Metric::cosine, "vectors", [&](size_t first, Rows batch) {
      store->write(0, batch);
      store->scores(some_queries, band.col_slice(first, batch.rows));
    });
  });
}

FlatIndex::FlatIndex(Device device, Metric metric, size_t dim)
    : metric_(metric),
      dim_(dim),
      store_(make_vector_store(device, score_kind(metric), padded_width(dim))) {}

void FlatIndex::grow(size_t needed) {
  if (needed <= capacity_) return;
  size_t capacity = std::max(needed, capacity_ + capacity_ / 2);
  try {
    store_->reserve(capacity, size_);
  } catch (const OutOfMemoryError&) {
    if (capacity == needed) throw;
    capacity = needed;
    store_->reserve(capacity, size_);
  }
  capacity_ = capacity;
}

size_t FlatIndex::add(Rows vectors) {
  const Range range("cukernels.FlatIndex.add");
  check_dim(vectors, "vectors", dim_, "those in the index");
  std::lock_guard turn(turn_);
  std::lock_guard access(access_);
  const size_t start = size_;
  if (vectors.rows > kMaxRows - start) {
    throw std::invalid_argument("an index holds at most " + to_string(kMaxRows) +
                                " vectors. Split them over several indexes.");
  }
  grow(start + vectors.rows);
  for_each_batch(vectors, metric_, "vectors",
                 [&](size_t first, Rows batch) { store_->write(start + first, batch); });
  size_ = start + vectors.rows;
  return start;
}

void FlatIndex::search(Rows queries, std::optional<Mask> mask, Matrix<float> scores,
                       Matrix<std::int64_t> ids) const {
  const Range range("cukernels.FlatIndex.search");
  check_dim(queries, "queries", dim_, "the index's vectors");
  std::unique_lock turn(turn_);
  std::shared_lock access(access_);
  turn.unlock();
  const size_t count = size_;
  if (mask && mask->size != count) {
    throw std::invalid_argument("mask has " + to_string(mask->size) +
                                " entries, but the index holds " + to_string(count) +
                                " vectors. Pass one bool for each vector.");
  }
  // A key is as wide as an id, so the result's own memory holds the keys until they are decoded.
  const Matrix<Key> all_keys{reinterpret_cast<Key*>(ids.data), ids.rows, ids.cols, ids.stride};
  for_each_batch(queries, metric_, "queries", [&](size_t first, Rows batch) {
    const Matrix<Key> keys = all_keys.row_slice(first, batch.rows);
    for (size_t i = 0; i < keys.rows; ++i) std::fill_n(keys.row(i), keys.cols, kNoKey);
    if (count > 0)
      store_->top_k(batch, count, mask ? mask->data : nullptr, keys.col_slice(0, count));
    for (size_t i = 0; i < keys.rows; ++i) {
      decode(score_kind(metric_), keys.row(i), keys.cols, scores.row(first + i),
             ids.row(first + i));
    }
  });
}

}  // namespace ck
