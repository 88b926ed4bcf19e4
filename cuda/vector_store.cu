// Queries x rows is worked through in groups x chunks. That bounds both the working memory and
// the time of one launch, which a GPU that drives a display limits.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/gpu.h"
#include "core/vector_store.h"
#include "scores.cuh"
#include "session.h"
#include "top_k.cuh"

namespace ck::cuda {
namespace {

constexpr size_t kMaxScores = size_t{32} << 20;  // 128 MiB.
constexpr size_t kMaxMultiplications = size_t{1} << 36;
constexpr size_t kMinGroup = 64, kMaxGroup = 1024;
constexpr size_t kSelectBlocks = 512;  // Enough to fill a large GPU.

// The most scores that one launch computes.
size_t score_budget(size_t width) {
  return std::clamp(kMaxMultiplications / width, kMaxGroup, kMaxScores);
}

// Both steps of a selection take equally long at sqrt(rows / k) slices.
size_t slice_count(size_t queries, size_t rows, size_t k) {
  const auto balanced = static_cast<size_t>(std::sqrt(static_cast<double>(rows) / k));
  return std::clamp<size_t>(balanced, 1, ceil_div(kSelectBlocks, queries));
}

Rows upload_queries(Session& session, Rows queries) {
  float* const data = session.scratch<float>(Scratch::queries, queries.rows * queries.cols);
  session.copy(data, queries.data, queries.rows * queries.cols);
  return {data, queries.rows, queries.cols};
}

const std::uint8_t* upload_mask(Session& session, const std::uint8_t* mask, size_t count) {
  if (!mask) return nullptr;
  auto* const data = session.scratch<std::uint8_t>(Scratch::mask, count);
  session.copy(data, mask, count);
  return data;
}

class Store final : public VectorStore {
 public:
  Store(int gpu, Score kind, size_t width) : gpu_(gpu), kind_(kind), width_(width) {
    Session refuses_a_gpu_that_cannot_work(gpu);
  }

  void reserve(size_t capacity, size_t keep) override {
    Session session(gpu_);
    const size_t bytes = capacity * width_ * sizeof(float);
    Charge charge(gpu(gpu_).budget, bytes);
    Buffer larger(bytes);
    if (keep > 0) session.copy(larger.as<float>(), data_.as<float>(), keep * width_);
    session.wait();
    data_ = std::move(larger);
    charge.confirm();
    charge_ = std::move(charge);
  }

  void write(size_t first, Rows rows) override {
    Session session(gpu_);
    session.copy(data_.as<float>() + first * width_, rows.data, rows.rows * width_);
    session.wait();
  }

  void scores(Rows queries, Matrix<float> out) const override {
    const size_t group = group_size(out.cols, kMinGroup);
    for (size_t q = 0; q < queries.rows; q += group) {
      Session session(gpu_);
      score_group(session, upload_queries(session, queries.row_slice(q, group)),
                  out.row_slice(q, group));
    }
  }

  void top_k(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const override {
    // A large k takes several selections, which can share their scores if all rows are one chunk.
    const size_t group = group_size(count, out.cols > kMaxSelect ? 1 : kMinGroup);
    for (size_t q = 0; q < queries.rows; q += group) {
      Session session(gpu_);  // Released between groups, so that other threads get a turn.
      search_group(session, upload_queries(session, queries.row_slice(q, group)), stored(count),
                   upload_mask(session, mask, count), out.row_slice(q, group));
    }
  }

 private:
  Rows stored(size_t count) const { return {data_.as<float>(), count, width_}; }

  // As many queries as fit beside all rows, in multiples of `unit`.
  size_t group_size(size_t rows, size_t unit) const {
    return std::clamp(score_budget(width_) / rows / unit * unit, unit, kMaxGroup);
  }

  size_t chunk_size(size_t queries, size_t rows) const {
    return std::min(rows, score_budget(width_) / queries);
  }

  void score_group(Session& session, Rows queries, Matrix<float> out) const {
    const Rows rows = stored(out.cols);
    const size_t chunk = chunk_size(queries.rows, rows.rows);
    float* const scores = session.scratch<float>(Scratch::scores, queries.rows * chunk);
    for (size_t first = 0; first < rows.rows; first += chunk) {
      launch_scores(kind_, queries, rows.row_slice(first, chunk), scores, session.stream());
      session.download(out.col_slice(first, chunk), scores);
    }
  }

  void search_group(Session& session, Rows queries, Rows rows, const std::uint8_t* mask,
                    Matrix<Key> out) const {
    const size_t chunk = chunk_size(queries.rows, rows.rows);
    const size_t most = std::min(out.cols, kMaxSelect);
    const size_t slices = slice_count(queries.rows, chunk, most);
    float* const scores = session.scratch<float>(Scratch::scores, queries.rows * chunk);
    Key* const candidates = session.scratch<Key>(Scratch::candidates, queries.rows * slices * most);
    Key* const best = session.scratch<Key>(Scratch::best, queries.rows * most);

    for (size_t found = 0; found < out.cols; found += kMaxSelect) {
      const Matrix<Key> part = out.col_slice(found, kMaxSelect);
      const Shortlists lists{candidates, queries.rows, slices, part.cols};
      const bool scored = found > 0 && chunk == rows.rows;
      for (size_t first = 0; first < rows.rows; first += chunk) {
        const Rows some = rows.row_slice(first, chunk);
        if (!scored) launch_scores(kind_, queries, some, scores, session.stream());
        launch_shortlist({kind_, scores, first, some.rows, mask}, found > 0 ? best : nullptr, lists,
                         session.stream());
      }
      launch_merge(lists, best, session.stream());
      session.download(part, best);
    }
  }

  const int gpu_;
  const Score kind_;
  const size_t width_;
  Buffer data_;
  Charge charge_;
};

}  // namespace

std::unique_ptr<VectorStore> make_vector_store(int gpu, Score kind, size_t width) {
  return std::make_unique<Store>(gpu, kind, width);
}

}  // namespace ck::cuda
