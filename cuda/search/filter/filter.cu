#include "cuda/search/filter/filter.cuh"

#include "cuda/search/filter/quarters.cuh"
#include "cuda/search/filter/rescore.cuh"
#include "cuda/search/row_store.cuh"

namespace ck::cuda {
namespace {

// A warp takes a query.
__global__ void coarse_queries_kernel(Items items, Rows queries, CoarseQueries out) {
  if (items.mine() >= items.end) return;
  const size_t query = items.mine() / kWarp, lane = threadIdx.x % kWarp, fours = queries.cols / 4;
  const auto* const from = reinterpret_cast<const float4*>(queries.data) + query * fours;
  auto* const to = reinterpret_cast<Half4*>(out.data + query * out.width);
  float sum = 0;
#pragma unroll 4
  for (size_t i = lane; i < fours; i += kWarp) sum = accumulate<Score::dot>(from[i], from[i], sum);
  const float length = sqrtf(warp_sum(sum)), scale = length > kShortest ? 1 / length : 0;
#pragma unroll 4
  for (size_t i = lane; i < out.width / 4; i += kWarp) {
    to[i] = narrow4(i < fours ? from[i] : float4{}, scale);
  }
  if (lane == 0) out.lengths[query] = length;
}

// The best spans of each query, in order.
struct Chosen {
  Score kind;
  CoarseQueries queries;
  float longest;
  bool rounds_rows, has_notes;
  Matrix<Key> spans;

  __device__ Key& span(size_t query, size_t rank) const {
    return spans.data[query * spans.cols + rank];
  }

  // The most that a coarse score differs from a float32 one. It covers rounding to
  // float16, and adding up `width` terms twice, perhaps by truncation.
  __device__ float error(size_t query) const {
    const float length = queries.lengths[query], terms = queries.width + 64;
    if (!(length > kShortest)) return INFINITY;
    const float of_dot =
        ((rounds_rows ? 0x1p-10f : 0x1p-11f) + terms * 0x1p-21f) * length * longest;
    const float of_note = has_notes ? quarters::kError : 0;
    if (kind == Score::dot) return of_dot + of_note * length * longest;
    return 2 * of_dot + (terms * 0x1p-22f + of_note) * (length + longest) * (length + longest);
  }
};

// Each of the first k spans holds a row that beats all of a span two errors below them.
__global__ void prune_kernel(Items items, Chosen chosen, size_t k, std::uint8_t* wanted) {
  if (items.mine() >= items.end) return;
  const size_t query = items.mine() / chosen.spans.cols;
  Key& mine = chosen.spans.data[items.mine()];
  const float threshold =
      key_score(Score::dot, chosen.span(query, k - 1)) - 2 * chosen.error(query);
  if (mine == kNoKey) return;
  const float score = key_score(Score::dot, mine);
  if (score < threshold) mine = kNoKey;
  if (wanted) wanted[items.mine()] = quarters::reaching(score, threshold);
}

__global__ void verdict_kernel(Items items, Chosen chosen, Matrix<const Key> best,
                               std::uint8_t* stands) {
  if (items.mine() >= items.end) return;
  const size_t query = items.mine();
  const Key last_span = chosen.span(query, chosen.spans.cols - 1);
  const Key worst = best.data[(query + 1) * best.cols - 1];
  const float length = chosen.queries.lengths[query], bound = key_score(Score::dot, last_span);
  float reached = key_score(chosen.kind, worst);
  if (chosen.kind == Score::squared_l2) reached = length * length - reached;
  const bool saw_all = last_span == kNoKey || bound == -INFINITY;
  stands[query] = saw_all || (worst != kNoKey && reached > bound + chosen.error(query));
}

}  // namespace

std::vector<size_t> filtered_top_k(SearchWorkspace& workspace, Score kind, Rows queries,
                                   StoredRows rows, const RowNorms& norms, const std::uint8_t* mask,
                                   Matrix<Key> out) {
  CudaGpu& gpu = workspace.gpu();
  const size_t width = ceil_div(queries.cols, kDepth) * kDepth;
  const CoarseQueries coarse{workspace.scratch<Half>(Scratch::tables, queries.rows * width),
                             workspace.scratch<float>(Scratch::lengths, queries.rows),
                             static_cast<unsigned>(queries.rows), static_cast<unsigned>(width)};
  launch_items(gpu, "prepare queries", queries.rows * kWarp, width / kWarp, coarse_queries_kernel,
               queries, coarse);

  const bool is_half = rows.format.dtype == DType::float16;
  const SearchPath path =
      std::min(search_path(gpu.ordinal), is_half ? SearchPath::wgmma : SearchPath::mma);
  const bool has_notes = path == SearchPath::wgmma;
  const auto score = [&](size_t first, size_t count, float* scores) {
    const size_t row = first * kSpan;
    const CoarsePass pass{kind,
                          coarse,
                          rows.slice(row, count * kSpan),
                          is_half ? 1 : 1 / norms.longest(),
                          norms.squares() + row,
                          mask ? mask + row : nullptr,
                          scores,
                          static_cast<unsigned>(count)};
#ifdef CUWHEEL_HAS_SM90A
    if (path == SearchPath::wgmma) return launch_coarse_wgmma(pass, gpu);
#endif
    path == SearchPath::mma ? launch_coarse_mma(pass, gpu) : launch_coarse_wmma(pass, gpu);
  };
  constexpr size_t kTensorGain = 16;  // Over plain arithmetic.
  const size_t spans = ceil_div(rows.rows, kSpan), listed = spans_for(out.cols);
  const size_t chunk = Tiling(width * kSpan / kTensorGain).chunk(queries.rows, spans);
  Chosen chosen{kind, coarse, norms.longest(), !is_half, has_notes, {nullptr, 0, 0}};
  select(workspace, {Score::dot, queries.rows, spans, chunk, listed, nullptr}, score,
         [&](size_t, Matrix<Key> keys) { chosen.spans = keys; });
  auto* const wanted =
      has_notes ? workspace.scratch<std::uint8_t>(Scratch::scores, queries.rows * listed) : nullptr;
  launch_items(gpu, "rule out rows", queries.rows * listed, 1, prune_kernel, chosen, out.cols,
               wanted);

  const Candidates candidates{{chosen.spans.data, queries.rows, listed}, kSpan, mask, wanted};
  const Key* const best = rescore(workspace, kind, queries, rows, candidates, out.cols);
  static_assert(Tiling::kMaxGroup <= SearchWorkspace::kNotes);
  std::uint8_t* const stands = workspace.notes();
  launch_items(gpu, "check answers", queries.rows, 1, verdict_kernel, chosen,
               Matrix<const Key>{best, queries.rows, out.cols}, stands);
  workspace.download(out, best);

  std::vector<size_t> doubtful;
  for (size_t q = 0; q < queries.rows; ++q) {
    if (!stands[q]) doubtful.push_back(q);
  }
  return doubtful;
}

}  // namespace ck::cuda
