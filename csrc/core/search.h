// Exact vector search, above both backends.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "core/staging.h"
#include "core/vector_store.h"

namespace ck {

// One byte a stored vector; zero excludes it.
struct Mask {
  const std::uint8_t* data;
  size_t size;
};

// `out` is queries.rows x vectors.rows.
void cosine_similarity(Device device, Rows queries, Rows vectors, Matrix<float> out);

// Safe to use from several threads.
class FlatIndex {
 public:
  FlatIndex(Device device, Metric metric, size_t dim);

  size_t size() const { return size_; }

  // Returns the first new id. A failure adds nothing.
  size_t add(Rows vectors);

  // `scores` and `ids` are queries.rows x k.
  void search(Rows queries, std::optional<Mask> mask, Matrix<float> scores,
              Matrix<std::int64_t> ids) const;

 private:
  void grow(size_t needed);

  const Metric metric_;
  const size_t dim_;
  const std::unique_ptr<VectorStore> store_;
  std::atomic<size_t> size_{0};
  size_t capacity_ = 0;
  mutable std::shared_mutex access_;
  // Held while waiting for access_, which alone would let overlapping searches starve add().
  mutable std::mutex turn_;
};

}  // namespace ck
