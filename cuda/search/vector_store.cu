#include <atomic>

#include "core/runtime/nvtx.h"
#include "cuda/search/filter/filter.cuh"
#include "cuda/search/rescore.cuh"
#include "cuda/search/row_store.cuh"
#include "cuda/search/scores.cuh"

namespace ck::cuda {
namespace {

std::atomic<int> forced_path{-1};

class Store final : public HeldRows<VectorStore> {
 public:
  Store(int gpu, Score kind, RowFormat format)
      : HeldRows(gpu, format.bytes()), kind_(kind), format_(format), tiling_(format.width) {}

  void write(size_t first, size_t count, const void* rows) override {
    HeldRows::write(first, count, rows);
    const SearchWorkspace guards_the_norms(gpu_);
    norms_.forget_from(first);
  }

  void scores(Rows queries, Matrix<float> out) const override {
    const size_t group = tiling_.group(out.cols);
    for (size_t q = 0; q < queries.rows; q += group) {
      SearchWorkspace workspace(gpu_);
      score_group(workspace, upload_queries(workspace, queries.row_slice(q, group)),
                  out.row_slice(q, group));
    }
  }

  void top_k(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const override {
    const bool filters = should_filter(queries.rows, count, out.cols);
    const size_t group =
        filters ? rescore_group(spans_for(out.cols) * kSpan) : tiling_.group(count, out.cols);
    for (size_t q = 0; q < queries.rows; q += group) {
      SearchWorkspace workspace(
          gpu_);  // Released between groups, so that other threads get a turn.
      const Rows some = queries.row_slice(q, group);
      const std::uint8_t* const allowed = upload_mask(workspace, mask, count);
      if (filters) {
        search_filtered(workspace, some, stored(count), allowed, out.row_slice(q, group));
      } else {
        search_plain(workspace, upload_queries(workspace, some), stored(count), allowed,
                     out.row_slice(q, group));
      }
    }
  }

  void rescore(Rows queries, Matrix<const Key> candidates, Matrix<Key> out) const override {
    constexpr size_t kMaxKeys = size_t{2} << 20;
    const size_t group =
        std::min(rescore_group(candidates.cols), ceil_div(kMaxKeys, candidates.cols));
    for (size_t q = 0; q < queries.rows; q += group) {
      SearchWorkspace workspace(gpu_);
      const Rows some = upload_queries(workspace, queries.row_slice(q, group));
      Key* const named = workspace.scratch<Key>(Scratch::keys, some.rows * candidates.cols);
      workspace.copy(named, candidates.row(q), some.rows * candidates.cols);
      cuda::rescore(workspace, kind_, some, stored(kMaxRows), {named, some.rows, candidates.cols},
                    out.row_slice(q, group));
    }
  }

 private:
  StoredRows stored(size_t count) const { return {row(0), count, format_}; }

  // Bounds the elements that one launch scores again.
  size_t rescore_group(size_t candidates) const {
    const size_t rows = (size_t{1} << 32) / format_.width;
    return std::clamp<size_t>(rows / candidates, 1, Tiling::kMaxGroup);
  }

  bool should_filter(size_t queries, size_t count, size_t k) const {
    if (search_path(gpu_) == SearchPath::plain || spans_for(k) > kMaxSelect) return false;
    // The plain path keeps up with memory for one query, and for a few on few rows. Rescoring must
    // be a small part of the rows.
    const bool is_large = queries > 8 || count * format_.bytes() >= size_t{256} << 20;
    return forced_path >= 0 || (queries > 1 && is_large && spans_for(k) * kSpan * 8 <= count);
  }

  void score_group(SearchWorkspace& workspace, Rows queries, Matrix<float> out) const {
    const StoredRows rows = stored(out.cols);
    const size_t chunk = tiling_.chunk(queries.rows, rows.rows);
    float* const scores = workspace.scratch<float>(Scratch::scores, queries.rows * chunk);
    for (size_t first = 0; first < rows.rows; first += chunk) {
      launch_scores(kind_, queries, rows.slice(first, chunk), scores, workspace.stream());
      workspace.download(out.col_slice(first, chunk), scores);
    }
  }

  void search_plain(SearchWorkspace& workspace, Rows queries, StoredRows rows,
                    const std::uint8_t* mask, Matrix<Key> out) const {
    const size_t chunk = tiling_.chunk(queries.rows, rows.rows);
    const auto score = [&](size_t first, size_t count, float* scores) {
      launch_scores(kind_, queries, rows.slice(first, count), scores, workspace.stream());
    };
    select_into(workspace, {kind_, queries.rows, rows.rows, chunk, out.cols, mask}, score, out);
  }

  void search_filtered(SearchWorkspace& workspace, Rows queries, StoredRows rows,
                       const std::uint8_t* mask, Matrix<Key> out) const {
    const NvtxRange range("cukernels.filter");
    norms_.measure(workspace, rows);
    const std::vector<size_t> doubtful =
        filtered_top_k(workspace, kind_, queries, rows, norms_, mask, out);
    if (doubtful.empty()) return;
    const NvtxRange retry("cukernels.filter.again");
    // They move to the front of the uploaded queries, and are searched again together.
    const Rows uploaded = upload_queries(workspace, queries);
    const Matrix<Key> again{workspace.scratch<Key>(Scratch::keys, doubtful.size() * out.cols),
                            doubtful.size(), out.cols};
    for (size_t i = 0; i < doubtful.size(); ++i) {
      if (i == doubtful[i]) continue;
      workspace.copy(const_cast<float*>(uploaded.row(i)), uploaded.row(doubtful[i]), queries.cols);
    }
    search_plain(workspace, uploaded.row_slice(0, doubtful.size()), rows, mask, again);
    for (size_t i = 0; i < doubtful.size(); ++i)
      workspace.copy(out.row(doubtful[i]), again.row(i), out.cols);
    workspace.wait();
  }

  const Score kind_;
  const RowFormat format_;
  const Tiling tiling_;
  mutable RowNorms norms_;  // Used only inside a SearchWorkspace.
};

}  // namespace

std::unique_ptr<VectorStore> CudaGpu::make_vector_store(Score kind, RowFormat format) {
  return std::make_unique<Store>(ordinal, kind, format);
}

SearchPath search_path(int ordinal) {
  const auto& device = static_cast<CudaGpu&>(gpu(ordinal));
  const int built_for = device.built_for;
  int best = (built_for >= 70) + (built_for >= 80);
#ifdef CUWHEEL_HAS_SM90A
  // A later GPU may run the PTX of sm_90, but not the code of sm_90a.
  best += built_for == 90 && device.attribute(cudaDevAttrComputeCapabilityMajor) == 9;
#endif
  const int forced = forced_path;
  return static_cast<SearchPath>(forced < 0 ? best : std::min(best, forced));
}

bool CudaGpu::has_tensor_cores() { return search_path(ordinal) != SearchPath::plain; }

void use_search_path(const std::string& name) {
  const std::string names[] = {"auto", "plain", "wmma", "mma", "wgmma"};
  const auto* const found = std::find(std::begin(names), std::end(names), name);
  if (found == std::end(names)) {
    throw std::invalid_argument("a search path is auto, plain, wmma, mma or wgmma, not '" + name +
                                "'.");
  }
  forced_path = static_cast<int>(found - names) - 1;
}

}  // namespace ck::cuda
