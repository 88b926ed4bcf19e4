// What every kind of index shares, above both backends.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <utility>

#include "core/search/staging.h"

namespace ck {

// One byte a stored vector, on any device; zero excludes it.
struct Mask {
  StoragePtr storage;
  const std::uint8_t* data;
  size_t size;
};

// Every score. It is on the CPU if both inputs are, and else on `backend`.
Array cosine_similarity(Backend& backend, const Array& queries, const Array& vectors);

// Rows are only ever appended, so a search or a save works on as many as there were at its start,
// while add() writes behind them. Safe to use from several threads.
class SearchIndex {
 public:
  virtual ~SearchIndex() = default;

  size_t size() const { return size_; }

  // Returns the first new id. A failure adds nothing. With `prepared`, the rows were read from an
  // index. With `lasting`, they are a memory map that the index may keep in place of a copy.
  size_t add(const Array& vectors, bool prepared, bool lasting);

  // Scores and ids, each queries x k: on the CPU if the queries are, and else on either device.
  std::pair<Array, Array> search(const Array& queries, size_t k, std::optional<Mask> mask) const;

 protected:
  SearchIndex(Backend& backend, Metric metric, size_t dim, DType dtype)
      : backend_(backend), metric_(metric), dim_(dim), format_(dim, dtype) {}

  // Keeps searches out, for whatever moves the rows.
  class Exclusive {
   public:
    explicit Exclusive(const SearchIndex& index) : turn_(index.turn_), access_(index.access_) {}

   private:
    std::lock_guard<std::mutex> turn_;
    std::lock_guard<std::shared_mutex> access_;
  };

  std::shared_lock<std::shared_mutex> share() const;

  // Makes `store`, which holds `held` rows, large enough for `needed`.
  void grow(RowStore& store, size_t& capacity, size_t held, size_t needed);

  Staging staging(bool prepared) const {
    return {metric_ == Metric::cosine && !prepared, format_.dtype, format_.width};
  }

  void check_dim(const Array& rows, const char* name) const;

  // Runs write(size()) as the only writer, and then counts `count` more rows.
  size_t extend(size_t count, const std::function<void(size_t)>& write);

  virtual void append(size_t start, const Array& vectors, Staging how, bool lasting) = 0;

  // As RowStore::top_k(), called while share() is held.
  virtual void top_k(Rows queries, size_t count, const std::uint8_t* mask,
                     Matrix<Key> out) const = 0;

  // Whether top_k() needs `out` on the host. Once true, it stays so.
  virtual bool merges_on_host() const { return false; }

  Backend& backend_;
  const Metric metric_;
  const size_t dim_;
  const RowFormat format_;

 private:
  std::atomic<size_t> size_{0};
  std::mutex adding_;
  mutable std::shared_mutex access_;
  // Held while waiting for access_, which alone would let overlapping searches starve add().
  mutable std::mutex turn_;
};

}  // namespace ck
