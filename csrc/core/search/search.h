// What every kind of index shares, above both backends.
#pragma once

#include <optional>
#include <utility>

#include "core/search/index_rows.h"

namespace ck {

// Every score. It is on the CPU if both inputs are, and else on `backend`.
Array cosine_similarity(Backend& backend, const Array& queries, const Array& vectors);

// Some of an index's vectors, which stay as they are whatever happens to the index.
struct Snapshot {
  std::shared_ptr<const IndexRows> rows;
  RowList list;
  std::uint64_t next_id;

  std::vector<Id> ids(size_t first, size_t count) const;
  // Whether the ids count from 0, and go on from the last.
  bool is_numbered() const;
  std::shared_ptr<IndexRows> copy(Backend& target) const;
};

// remove() marks rows, and replaces them all with a copy of the rest once many are marked. A search
// keeps the rows and marks that there were at its start. Safe to use from several threads. Ids are
// not negative, and a call that fails changes nothing.
class SearchIndex {
 public:
  explicit SearchIndex(std::shared_ptr<IndexRows> rows) : rows_(std::move(rows)) {}

  std::shared_ptr<IndexRows> rows() const;
  size_t size() const;

  Snapshot snapshot() const;
  Snapshot pick(const Id* ids, size_t count) const;

  // Ids and the result are as in RowIds::append(). With `prepared`, the rows were read from an
  // index. With `lasting`, they are a memory map that the index may keep in place of a copy.
  Id add(const Array& vectors, const Id* ids, bool prepared, bool lasting);
  // The same for rows that write(rows, first_row) stores.
  Id extend(const Id* ids, size_t count, const std::function<void(IndexRows&, size_t)>& write);

  // Returns how many were there.
  size_t remove(const Id* ids, size_t count);

  // Scores and ids, each queries x k: on the CPU if the queries are, and else on either device.
  // `mask` has a bool for each vector, on any device.
  std::pair<Array, Array> search(const Array& queries, size_t k, std::optional<Array> mask) const;

 private:
  bool compact(const std::vector<Row>& dropped);

  std::shared_ptr<IndexRows> rows_;  // Either lock is enough to read it.
  std::mutex changing_;
  mutable std::mutex replacing_;
};

}  // namespace ck
