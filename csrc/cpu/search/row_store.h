// What the stores of vectors and of codes share: their memory, and the scan that selects.
#pragma once

#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

#include "core/runtime/backend.h"
#include "core/runtime/thread_pool.h"
#include "core/search/vector_store.h"
#include "cpu/runtime/memory.h"
#include "cpu/search/top_k.h"

namespace ck::cpu {

template <class Interface>
class HeldRows : public Interface {
 public:
  explicit HeldRows(size_t row_bytes) : row_bytes_(row_bytes) {}

  void reserve(size_t capacity, size_t keep) override {
    StoragePtr larger = allocate_uncached(capacity * row_bytes_);
    if (keep > 0) move_bytes(larger->data, data_->data, keep * row_bytes_);
    data_ = std::move(larger);
  }

  void write(size_t first, size_t count, const void* rows) override {
    std::memcpy(row(first), rows, count * row_bytes_);
  }

  void read(const Row* which, size_t count, void* rows) const override {
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(static_cast<char*>(rows) + i * row_bytes_, row(which[i]), row_bytes_);
    }
  }

 protected:
  char* row(size_t index) const { return data_->data + index * row_bytes_; }

 private:
  const size_t row_bytes_;
  StoragePtr data_;
};

// Cuts queries x rows into groups x slices, and calls task(first_query, first_row, row_count) on
// each. One pair takes about `cost` multiplications.
template <class Task>
void for_each_tile(size_t queries, size_t group, size_t rows, size_t cost, const Task& task) {
  constexpr size_t kTaskWork = size_t{1} << 18;  // Worth waking a thread for.
  constexpr size_t kTasksPerThread = 4;          // Evens out threads that run at different speeds.
  const size_t groups = ceil_div(queries, group);
  const size_t work = std::min(queries, group) * rows * cost;
  const size_t wanted =
      std::min(ceil_div(kTasksPerThread * thread_count(), groups), ceil_div(work, kTaskWork));
  const size_t slice_rows = ceil_div(rows, wanted);
  const size_t slices = ceil_div(rows, slice_rows);
  parallel_for(groups * slices, [&](size_t i) {
    const size_t first = i % slices * slice_rows;
    task(i / slices * group, first, std::min(slice_rows, rows - first));
  });
}

// RowStore::top_k() for kGroup queries and kBlock rows at a time. scorer_for(some_queries) gives a
// function score(first_row, block) that fills a block with their scores.
template <size_t kGroup, size_t kBlock, class ScorerFor>
void scan(Score kind, Rows queries, size_t count, size_t cost, const std::uint8_t* mask,
          Matrix<Key> out, const ScorerFor& scorer_for) {
  std::vector<std::mutex> merging(ceil_div(queries.rows, kGroup));
  for_each_tile(queries.rows, kGroup, count, cost, [&](size_t query, size_t begin, size_t rows) {
    const Rows some = queries.row_slice(query, kGroup);
    const auto score = scorer_for(some);
    std::vector<TopK> best(some.rows, TopK(kind, out.cols));
    float buffer[kGroup * kBlock];
    for (size_t first = begin; first < begin + rows; first += kBlock) {
      const Matrix<float> block{buffer, some.rows, std::min(kBlock, begin + rows - first)};
      score(first, block);
      for (size_t q = 0; q < block.rows; ++q) best[q].offer(block.row(q), first, block.cols, mask);
    }
    const std::lock_guard lock(merging[query / kGroup]);
    for (size_t q = 0; q < best.size(); ++q) best[q].merge_into(out.row(query + q));
  });
}

}  // namespace ck::cpu
