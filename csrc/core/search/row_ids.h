// The id of each row of an index, and which rows have been removed.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "core/array/pooled.h"
#include "core/search/vector_store.h"

namespace ck {

using Id = std::int64_t;

constexpr Row kNoRow = ~Row{0};

inline bool ties(Key a, Key b) { return a >> 32 == b >> 32; }

// Some rows: those that are listed, or else the first `size`.
struct RowList {
  size_t size = 0;
  std::vector<Row> listed;

  // Stops at the end.
  std::vector<Row> part(size_t first, size_t count) const;
};

// It holds nothing while ids are row numbers, a list once they are not, and a hash table too once
// they do not ascend. One thread at a time may change it, beside any number that read.
class RowIds {
 public:
  struct State {
    size_t rows = 0, removed = 0;
    std::uint64_t next = 0;  // Above every id that was ever used.
    bool numbered = true;    // Each id is its row's number.
    bool ascending = true;
  };

  // One moment. `live` is empty if no row was removed, and else a mask of a byte a row.
  struct View : State {
    Pooled<std::uint32_t> live;

    const std::uint8_t* mask() const { return reinterpret_cast<const std::uint8_t*>(live.data()); }
  };

  State state() const;
  // The mask is on `backend` if there is room, and else on the host.
  View view(Backend& backend) const;

  // Calls write(first_row), and then gives `count` more rows their ids, unless anything failed.
  // `ids` are distinct and not negative, or null for the next ones. Returns the first of those.
  Id append(const Id* ids, size_t count, const std::function<void(size_t)>& write);
  void raise_next(std::uint64_t next);
  void remove(const std::vector<Row>& rows);

  // kNoRow for an id that is not there.
  std::vector<Row> find(const Id* ids, size_t count) const;
  std::vector<Id> of(const std::vector<Row>& rows) const;

  // Turns rows into ids, and leaves padding.
  void translate(Id* rows, size_t count) const;
  // Fills `out` with the best of `found`, which is in order, so that ties go to the lower id.
  void take_best(Key* found, size_t count, Key* out, size_t k) const;

 private:
  Id id_of(Row row) const { return state_.numbered ? Id{row} : ids_[row]; }
  Row row_of(Id id) const;
  size_t slot_of(Id id) const;
  State prepare(const Id* ids, size_t count);

  mutable std::mutex mutex_;
  State state_;
  std::vector<Id> ids_;
  std::vector<Row> table_;          // The last row to have each id, with linear probing.
  std::vector<std::uint8_t> live_;  // In whole words.
  // Copies of live_ for the host and a GPU, which searches keep while it changes.
  mutable Pooled<std::uint32_t> masks_[2];
};

}  // namespace ck
