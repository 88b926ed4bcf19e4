#pragma once

#include <memory>
#include <vector>

#include "core/search/search.h"

namespace ck {

// Exact search. Once a GPU is full, further rows stay on the host, and each search streams them
// through a window on the GPU.
class FlatIndex final : public SearchIndex {
 public:
  FlatIndex(Backend& backend, Metric metric, size_t dim, DType dtype);

  // The rows from `first` on as they are stored, on the CPU.
  Array read(size_t first, size_t count) const;

  size_t streamed() const { return streamed_; }

 private:
  // Host rows from id `first` on: a memory map that is staged at each use, or else staged rows.
  struct Segment {
    size_t first, count;
    Array rows;
    std::optional<Staging> staging;
  };

  void append(size_t start, const Array& vectors, Staging how, bool lasting) override;
  void append_on_host(size_t start, const Array& vectors, Staging how, bool lasting);
  void open_window();
  void top_k(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const override;
  bool merges_on_host() const override { return streamed_ > 0; }

  // Calls use(first_id, staged_rows) on the host rows from id `begin` up to `end`.
  void for_each_streamed(size_t begin, size_t end, size_t most_rows,
                         const std::function<void(size_t, const Array&)>& use) const;

  const std::unique_ptr<VectorStore> store_;
  size_t capacity_ = 0;
  std::vector<Segment> segments_;
  std::atomic<size_t> streamed_{0};
  std::unique_ptr<VectorStore> window_;
  size_t window_rows_ = 0;
  mutable std::mutex window_mutex_;
};

}  // namespace ck
