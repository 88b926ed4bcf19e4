#include <algorithm>
#include <mutex>
#include <vector>

#include "core/aligned.h"
#include "core/backend.h"
#include "core/thread_pool.h"
#include "core/vector_store.h"
#include "cpu/scores.h"
#include "cpu/top_k.h"

namespace ck::cpu {
namespace {

constexpr size_t kGroupQueries = 64;           // Share one pass over the rows, from the L2 cache.
constexpr size_t kBlockRows = 64;              // Scored between two rounds of selection.
constexpr size_t kTaskWork = size_t{1} << 18;  // Multiplications worth waking a thread for.
constexpr size_t kTasksPerThread = 4;          // Evens out threads that run at different speeds.

// Cuts queries x rows into groups x slices and calls task(group, first_row, row_count) on each.
template <class Task>
void for_each_tile(Rows queries, size_t count, const Task& task) {
  const size_t groups = ceil_div(queries.rows, kGroupQueries);
  const size_t work = std::min(queries.rows, kGroupQueries) * count * queries.cols;
  const size_t wanted =
      std::min(ceil_div(kTasksPerThread * thread_count(), groups), ceil_div(work, kTaskWork));
  const size_t slice_rows = ceil_div(count, wanted);
  const size_t slices = ceil_div(count, slice_rows);
  parallel_for(groups * slices, [&](size_t i) {
    const size_t first = i % slices * slice_rows;
    task(i / slices, first, std::min(slice_rows, count - first));
  });
}

template <class T>
Matrix<T> group_of(Matrix<T> matrix, size_t group) {
  return matrix.row_slice(group * kGroupQueries, kGroupQueries);
}

class Store final : public VectorStore {
 public:
  Store(Score kind, size_t width) : kind_(kind), width_(width) {}

  void reserve(size_t capacity, size_t keep) override {
    Charge charge(backend().budget, capacity * width_ * sizeof(float));
    AlignedFloats larger = allocate_floats(capacity * width_);
    std::copy_n(data_.get(), keep * width_, larger.get());
    data_ = std::move(larger);
    charge.confirm();
    charge_ = std::move(charge);
  }

  void write(size_t first, Rows rows) override {
    std::copy_n(rows.data, rows.rows * width_, &data_[first * width_]);
  }

  void scores(Rows queries, Matrix<float> out) const override {
    ScoreKernel* const kernel = instruction_set().scores;
    for_each_tile(queries, out.cols, [&](size_t group, size_t first, size_t count) {
      kernel(kind_, group_of(queries, group), stored(first, count),
             group_of(out, group).col_slice(first, count));
    });
  }

  void top_k(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const override {
    ScoreKernel* const kernel = instruction_set().scores;
    std::vector<std::mutex> merging(ceil_div(queries.rows, kGroupQueries));
    for_each_tile(queries, count, [&](size_t group, size_t first, size_t rows) {
      std::vector<TopK> best =
          scan(kernel, group_of(queries, group), first, first + rows, mask, out.cols);
      std::lock_guard lock(merging[group]);
      for (size_t q = 0; q < best.size(); ++q) best[q].merge_into(group_of(out, group).row(q));
    });
  }

 private:
  Rows stored(size_t first, size_t count) const { return {&data_[first * width_], count, width_}; }

  std::vector<TopK> scan(ScoreKernel* kernel, Rows queries, size_t begin, size_t end,
                         const std::uint8_t* mask, size_t k) const {
    std::vector<TopK> best(queries.rows, TopK(k));
    float buffer[kGroupQueries * kBlockRows];
    for (size_t first = begin; first < end; first += kBlockRows) {
      const Matrix<float> block{buffer, queries.rows, std::min(kBlockRows, end - first)};
      kernel(kind_, queries, stored(first, block.cols), block);
      for (size_t q = 0; q < block.rows; ++q) {
        for (size_t r = 0; r < block.cols; ++r) {
          const auto id = static_cast<std::uint32_t>(first + r);
          if (!mask || mask[id]) best[q].offer(make_key(kind_, block.row(q)[r], id));
        }
      }
    }
    return best;
  }

  const Score kind_;
  const size_t width_;
  AlignedFloats data_;
  Charge charge_;
};

}  // namespace

std::unique_ptr<VectorStore> make_vector_store(Score kind, size_t width) {
  return std::make_unique<Store>(kind, width);
}

}  // namespace ck::cpu
