#include "core/search/row_ids.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

namespace ck {
namespace {

using std::to_string;

size_t in_whole_words(size_t bytes) { return ceil_div(bytes, 4) * 4; }

}  // namespace

std::vector<Row> RowList::part(size_t first, size_t count) const {
  std::vector<Row> rows(std::min(count, size - first));
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = listed.empty() ? static_cast<Row>(first + i) : listed[first + i];
  }
  return rows;
}

RowIds::State RowIds::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

RowIds::View RowIds::view(Backend& backend) const {
  const std::lock_guard lock(mutex_);
  if (state_.removed == 0) return {state_, {}};
  const auto mask_on = [&](Backend& place) {
    Pooled<std::uint32_t>& mask = masks_[place.device ? 1 : 0];
    if (mask.size() > 0) return mask;
    const Pooled<std::uint32_t> made(place, live_.size() / 4);
    Pooled(reinterpret_cast<const std::uint32_t*>(live_.data()), made.size()).copy_to(made);
    return mask = made;
  };
  try {
    return {state_, mask_on(backend)};
  } catch (const OutOfMemoryError&) {
    return {state_, mask_on(cpu::backend())};
  }
}

// Where the id is, or else where it would go.
size_t RowIds::slot_of(Id id) const {
  std::uint64_t hash = id;
  for (int round = 0; round < 2; ++round) {
    hash *= 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  size_t slot = hash % table_.size();
  while (table_[slot] != kNoRow && ids_[table_[slot]] != id) slot = (slot + 1) % table_.size();
  return slot;
}

Row RowIds::row_of(Id id) const {
  size_t row = id;
  if (!state_.ascending) {
    row = table_[slot_of(id)];
  } else if (!state_.numbered) {
    row = std::lower_bound(ids_.begin(), ids_.begin() + state_.rows, id) - ids_.begin();
  }
  const bool is_there =
      row < state_.rows && id_of(static_cast<Row>(row)) == id && (live_.empty() || live_[row]);
  return is_there ? static_cast<Row>(row) : kNoRow;
}

// Does all of append() that can fail, out of the readers' sight. Returns the state to come.
RowIds::State RowIds::prepare(const Id* ids, size_t count) {
  const size_t start = state_.rows;
  if (count > kMaxRows - start) {
    throw std::invalid_argument("an index holds at most " + to_string(kMaxRows) +
                                " vectors. Split them over several indexes.");
  }
  if (!ids && count > (std::uint64_t{1} << 63) - state_.next) {
    throw std::invalid_argument("new ids would go on from " + to_string(state_.next - 1) +
                                ", and not fit in int64. Pass ids.");
  }
  State after = state_;
  after.rows += count;
  const auto new_id = [&](size_t i) { return ids ? ids[i] : static_cast<Id>(state_.next + i); };
  Id last = start > 0 ? id_of(static_cast<Row>(start - 1)) : -1;
  for (size_t i = 0; i < count; ++i) {
    const Id id = new_id(i);
    if (static_cast<std::uint64_t>(id) < state_.next && row_of(id) != kNoRow) {
      throw std::invalid_argument("id " + to_string(id) +
                                  " is in the index already. Remove it first, or pass another.");
    }
    after.numbered = after.numbered && id == static_cast<Id>(start + i);
    after.ascending = after.ascending && id > last;
    after.next = std::max(after.next, static_cast<std::uint64_t>(id) + 1);
    last = id;
  }

  if (!live_.empty()) live_.resize(in_whole_words(after.rows), 1);
  if (after.numbered) return after;
  ids_.resize(after.rows);
  if (state_.numbered) std::iota(ids_.begin(), ids_.begin() + start, Id{0});
  for (size_t i = 0; i < count; ++i) ids_[start + i] = new_id(i);
  if (!after.ascending && (state_.ascending || table_.size() < after.rows + after.rows / 2)) {
    table_ = std::vector<Row>(3 * after.rows, kNoRow);
    for (Row row = 0; row < start; ++row) table_[slot_of(ids_[row])] = row;
  }
  return after;
}

Id RowIds::append(const Id* ids, size_t count, const std::function<void(size_t)>& write) {
  std::unique_lock lock(mutex_);
  const State before = state_, after = prepare(ids, count);
  lock.unlock();
  if (count > 0) write(before.rows);
  lock.lock();
  for (size_t row = before.rows; !after.ascending && row < after.rows; ++row) {
    table_[slot_of(ids_[row])] = static_cast<Row>(row);
  }
  state_ = after;
  masks_[0] = masks_[1] = {};
  return static_cast<Id>(before.next);
}

void RowIds::raise_next(std::uint64_t next) {
  const std::lock_guard lock(mutex_);
  state_.next = std::max(state_.next, next);
}

void RowIds::remove(const std::vector<Row>& rows) {
  const std::lock_guard lock(mutex_);
  live_.resize(in_whole_words(state_.rows), 1);
  for (const Row row : rows) live_[row] = 0;
  state_.removed += rows.size();
  masks_[0] = masks_[1] = {};
}

std::vector<Row> RowIds::find(const Id* ids, size_t count) const {
  std::vector<Row> rows(count);
  const std::lock_guard lock(mutex_);
  for (size_t i = 0; i < count; ++i) rows[i] = row_of(ids[i]);
  return rows;
}

std::vector<Id> RowIds::of(const std::vector<Row>& rows) const {
  std::vector<Id> ids(rows.begin(), rows.end());
  translate(ids.data(), ids.size());
  return ids;
}

void RowIds::translate(Id* rows, size_t count) const {
  const std::lock_guard lock(mutex_);
  for (size_t i = 0; i < count; ++i) {
    if (rows[i] >= 0) rows[i] = id_of(static_cast<Row>(rows[i]));
  }
}

void RowIds::take_best(Key* found, size_t count, Key* out, size_t k) const {
  Key* const end = std::find(found, found + count, kNoKey);
  k = std::min<size_t>(k, end - found);
  const std::lock_guard lock(mutex_);
  std::partial_sort(found, found + k, end, [&](Key a, Key b) {
    return ties(a, b) ? id_of(key_id(a)) < id_of(key_id(b)) : a < b;
  });
  std::copy_n(found, k, out);
}

}  // namespace ck
