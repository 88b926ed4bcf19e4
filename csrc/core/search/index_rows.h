// The rows of an index of any kind.
#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>

#include "core/search/row_ids.h"
#include "core/search/staging.h"

namespace ck {

void check_same_dim(const Array& rows, const char* name, size_t dim, const char* owner);

// Calls use(first, rows) on a bounded part of a list at a time, and stops on Ctrl-C.
void for_each_part(const RowList& list, size_t row_bytes,
                   const std::function<void(size_t, const std::vector<Row>&)>& use);

// The rows that a search may return.
struct Among {
  size_t count;
  const std::uint8_t* mask;
  bool ascending;  // Of their ids.
};

// Rows are only ever appended, so a search or a save works on as many as there were at its start,
// while one thread writes behind them.
class IndexRows {
 public:
  virtual ~IndexRows() = default;

  Backend& backend() const { return backend_; }
  Score kind() const { return score_kind(metric_); }
  Staging staging(bool prepared) const {
    return {metric_ == Metric::cosine && !prepared, format_.dtype, format_.width};
  }
  void check_dim(const Array& rows, const char* name) const;

  // The rows that a GPU has no room for. With any, top_k() needs `out` on the host.
  virtual size_t streamed() const { return 0; }

  virtual void append(size_t start, const Array& vectors, Staging how, bool lasting) = 0;

  // As RowStore::top_k(), with ties by id, called while share() is held. Unless the ids ascend,
  // `out` is on the host.
  virtual void top_k(const Array& queries, const Among& among, Matrix<Key> out) const = 0;
  std::shared_lock<std::shared_mutex> share() const;

  // As they are stored, on the CPU.
  Array vectors(const std::vector<Row>& which) const;

  // New rows of the same kind, which have no ids yet.
  virtual std::shared_ptr<IndexRows> copy(const RowList& list, Backend& target) const = 0;

  RowIds ids;

 protected:
  using Reader = std::function<void(const std::vector<Row>&, char*)>;

  IndexRows(Backend& backend, Metric metric, size_t dim, DType dtype)
      : backend_(backend), metric_(metric), dim_(dim), format_(dim, dtype) {}

  // Keeps searches out, for whatever moves the rows.
  class Exclusive {
   public:
    explicit Exclusive(const IndexRows& rows) : turn_(rows.turn_), access_(rows.access_) {}

   private:
    std::lock_guard<std::mutex> turn_;
    std::lock_guard<std::shared_mutex> access_;
  };

  // Makes `store`, which holds `held` rows, large enough for `needed`.
  void grow(RowStore& store, size_t& capacity, size_t held, size_t needed);

  // Writes padded vectors to the host, or to this device if none is streamed.
  virtual void read(const std::vector<Row>& which, char* out) const = 0;

  // Fills the start of a store on `target`.
  void copy_rows(const RowList& list, size_t row_bytes, const Reader& read_rows, RowStore& store,
                 Backend& target) const;

  // top_k(), from a search(queries, keys) whose ties go to the lower row.
  void top_k_by_id(const Array& queries, const Among& among, Matrix<Key> out,
                   const std::function<void(Rows, Matrix<Key>)>& search) const;

  Backend& backend_;
  const Metric metric_;
  const size_t dim_;
  const RowFormat format_;

 private:
  mutable std::shared_mutex access_;
  // Held while waiting for access_, which alone would let overlapping searches starve add().
  mutable std::mutex turn_;
};

}  // namespace ck
