#pragma once

#include <atomic>
#include <optional>

#include "core/search/index_rows.h"

namespace ck {

// Exact search. Once a GPU is full, further rows stay on the host, and each search streams them
// through a window on the GPU.
class FlatRows final : public IndexRows {
 public:
  FlatRows(Backend& backend, Metric metric, size_t dim, DType dtype);

  size_t streamed() const override { return streamed_; }
  void append(size_t start, const Array& vectors, Staging how, bool lasting) override;
  void top_k(const Array& queries, const Among& among, Matrix<Key> out) const override;
  std::shared_ptr<IndexRows> copy(const RowList& list, Backend& target) const override;

 private:
  // Host rows from `first` on: a memory map that is staged at each use, or else staged rows.
  struct Segment {
    size_t first, count;
    Array rows;
    std::optional<Staging> staging;
  };

  struct Window {
    std::unique_ptr<VectorStore> store;
    size_t rows = 0;
    std::mutex mutex;
  };

  void append_on_host(size_t start, const Array& vectors, Staging how, bool lasting);
  void open_window();
  void top_k_by_row(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const;
  void read(const std::vector<Row>& which, char* out) const override;
  bool is_mostly_on_host() const;

  // Calls use(first_row, staged_rows) on the host rows from `begin` up to `end`.
  void for_each_streamed(size_t begin, size_t end, size_t most_rows,
                         const std::function<void(size_t, const Array&)>& use) const;

  const std::unique_ptr<VectorStore> store_;
  size_t capacity_ = 0;
  std::vector<Segment> segments_;
  std::atomic<size_t> streamed_{0};
  std::shared_ptr<Window> window_;  // A copy on the same GPU may have no room for its own.
};

}  // namespace ck
