// What the stores of vectors and of codes share: their memory, and selection over chunks of scores.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "cuda/runtime/backend.h"
#include "cuda/search/search_workspace.h"
#include "cuda/search/top_k.cuh"

namespace ck::cuda {

// Copies the rows that `which` lists, of `words` words each, to `out`. All are on the GPU.
void launch_gather(CudaGpu& gpu, const unsigned* rows, size_t words, const Row* which, size_t count,
                   unsigned* out);

template <class Interface>
class HeldRows : public Interface {
 public:
  HeldRows(int gpu, size_t row_bytes) : gpu_(gpu), row_bytes_(row_bytes) {
    SearchWorkspace refuses_a_gpu_that_cannot_work(gpu);
  }

  void reserve(size_t capacity, size_t keep) override {
    SearchWorkspace workspace(gpu_);
    Charge charge(workspace.gpu().budget, capacity * row_bytes_);
    Buffer larger(capacity * row_bytes_);
    if (keep > 0) workspace.copy(larger.as<char>(), row(0), keep * row_bytes_);
    workspace.wait();
    data_ = std::move(larger);
    charge.confirm();
    charge_ = std::move(charge);
  }

  void write(size_t first, size_t count, const void* rows) override {
    SearchWorkspace workspace(gpu_);
    workspace.copy(row(first), static_cast<const char*>(rows), count * row_bytes_);
    workspace.wait();
  }

  void read(const Row* which, size_t count, void* rows) const override {
    const size_t step = ceil_div(size_t{16} << 20, row_bytes_);
    for (size_t first = 0; first < count; first += step) {
      SearchWorkspace workspace(gpu_);
      const size_t some = std::min(step, count - first);
      workspace.copy(static_cast<char*>(rows) + first * row_bytes_,
                     together(workspace, which + first, some), some * row_bytes_);
      workspace.wait();
    }
  }

 protected:
  char* row(size_t index) const { return data_.as<char>() + index * row_bytes_; }

  const int gpu_;

 private:
  // Rows that lie in order already need no working memory, which a full GPU may lack.
  const char* together(SearchWorkspace& workspace, const Row* which, size_t count) const {
    const auto is_gap = [](Row a, Row b) { return b != a + 1; };
    if (std::adjacent_find(which, which + count, is_gap) == which + count) return row(which[0]);
    const size_t words = row_bytes_ / sizeof(unsigned);
    Row* const listed = workspace.scratch<Row>(Scratch::candidates, count);
    unsigned* const out = workspace.scratch<unsigned>(Scratch::scores, count * words);
    workspace.copy(listed, which, count);
    launch_gather(workspace.gpu(), data_.as<unsigned>(), words, listed, count, out);
    return reinterpret_cast<const char*>(out);
  }

  const size_t row_bytes_;
  Buffer data_;
  Charge charge_;
};

inline Rows upload_queries(SearchWorkspace& workspace, Rows queries) {
  float* const data = workspace.scratch<float>(Scratch::queries, queries.rows * queries.cols);
  workspace.copy(data, queries.data, queries.rows * queries.cols);
  return {data, queries.rows, queries.cols};
}

inline const std::uint8_t* upload_mask(SearchWorkspace& workspace, const std::uint8_t* mask,
                                       size_t count) {
  if (!mask) return nullptr;
  auto* const data = workspace.scratch<std::uint8_t>(Scratch::mask, count);
  workspace.copy(data, mask, count);
  return data;
}

// Queries x rows is worked through in groups x chunks. That bounds both the working memory and
// the time of one launch, which a GPU that drives a display limits.
class Tiling {
 public:
  static constexpr size_t kMinGroup = 64, kMaxGroup = 1024;

  // One score takes `cost` multiplications. Tests lower the bound on a launch.
  explicit Tiling(size_t cost)
      : budget_(std::clamp((size_t{CK_LAUNCH_ITEMS} << 8) / cost, kMaxGroup, kMaxScores)) {}

  // As many queries as fit beside all rows. A large k takes several selections, which can share
  // their scores if all rows are one chunk.
  size_t group(size_t rows, size_t k = 1) const {
    const size_t unit = k > kMaxSelect ? 1 : kMinGroup;
    return std::clamp(budget_ / rows / unit * unit, unit, kMaxGroup);
  }

  size_t chunk(size_t queries, size_t rows) const { return std::min(rows, budget_ / queries); }

 private:
  static constexpr size_t kMaxScores = size_t{32} << 20;  // 128 MiB.
  const size_t budget_;
};

// The best `k` of `rows` for each of `queries`, in parts of at most kMaxSelect.
struct Selection {
  Score kind;
  size_t queries, rows, chunk, k;
  const std::uint8_t* mask;
};

// score(first_row, count, scores) queues a chunk's scores.
template <class Scorer>
void select_into(SearchWorkspace& workspace, const Selection& work, const Scorer& score,
                 Matrix<Key> out) {
  const size_t most = std::min(work.k, kMaxSelect);
  // Both steps of a selection take equally long at sqrt(rows / k) slices.
  const auto balanced = static_cast<size_t>(std::sqrt(static_cast<double>(work.chunk) / most));
  const size_t slices = std::clamp<size_t>(balanced, 1, ceil_div(kSelectBlocks, work.queries));
  float* const scores = workspace.scratch<float>(Scratch::scores, work.queries * work.chunk);
  Key* const best = work.k > kMaxSelect ? workspace.scratch<Key>(Scratch::best, work.queries * most)
                                        : workspace.room_for(out);
  // A single list is the result, unless the next part has to read the last.
  const bool merges = slices > 1 || work.k > kMaxSelect;
  Key* const candidates =
      merges ? workspace.scratch<Key>(Scratch::candidates, work.queries * slices * most) : best;

  for (size_t found = 0; found < work.k; found += kMaxSelect) {
    const Shortlists lists{candidates, work.queries, slices, std::min(kMaxSelect, work.k - found)};
    const bool scored = found > 0 && work.chunk == work.rows;
    for (size_t first = 0; first < work.rows; first += work.chunk) {
      const size_t count = std::min(work.chunk, work.rows - first);
      if (!scored) score(first, count, scores);
      launch_shortlist({work.kind, scores, first, count, work.mask}, found > 0 ? best : nullptr,
                       lists, workspace.stream());
    }
    if (merges)
      launch_merge({candidates, work.queries, slices * lists.k}, lists.k, best, workspace.stream());
    workspace.deliver(out.col_slice(found, lists.k), best);
  }
}

}  // namespace ck::cuda
