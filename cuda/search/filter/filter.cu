#include "cuda/search/filter/filter.cuh"

#include "cuda/search/filter/quarters.cuh"
#include "cuda/search/filter/refine.cuh"
#include "cuda/search/row_store.cuh"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 256;

// The start of the rows, which the cache can take while queries are on their way.
struct HeadStart {
  static constexpr unsigned kBlocks = 64;

  const char* rows;
  size_t bytes;

  __device__ void fetch(size_t block) const {
    for (size_t line = block * kThreads + threadIdx.x; line * kCacheLine < bytes;
         line += kBlocks * kThreads) {
      prefetch(rows + line * kCacheLine);
    }
  }
};

// A block takes a query. It reads that once, since it may be across the bus, and leaves a copy.
__global__ void __launch_bounds__(kThreads)
    coarse_queries_kernel(Rows queries, float* copies, CoarseQueries out, HeadStart head) {
  if (blockIdx.x >= out.count) return head.fetch(blockIdx.x - out.count);
  __shared__ float sums[kThreads / kWarp];
  const size_t query = blockIdx.x, fours = queries.cols / 4;
  const auto* const from = reinterpret_cast<const float4*>(queries.data) + query * fours;
  auto* const copy = reinterpret_cast<float4*>(copies) + query * fours;
  float sum = 0;
  for (size_t i = threadIdx.x; i < fours; i += kThreads) {
    const float4 four = from[i];
    copy[i] = four;
    sum = accumulate<Score::dot>(four, four, sum);
  }
  sum = warp_sum(sum);
  if (threadIdx.x % kWarp == 0) sums[threadIdx.x / kWarp] = sum;
  __syncthreads();
  sum = 0;
  for (const float part : sums) sum += part;
  const float length = sqrtf(sum), scale = length > kShortest ? 1 / length : 0;
  auto* const to = reinterpret_cast<Half4*>(out.data + query * out.width);
  for (size_t i = threadIdx.x; i < out.width / 4; i += kThreads) {
    to[i] = narrow4(i < fours ? copy[i] : float4{}, scale);
  }
  if (threadIdx.x == 0) out.lengths[query] = length;
}

// Also moves `queries` to Scratch::queries.
CoarseQueries prepare(SearchWorkspace& workspace, Rows& queries, StoredRows rows) {
  const size_t width = ceil_div(queries.cols, kDepth) * kDepth;
  const CoarseQueries coarse{workspace.scratch<Half>(Scratch::tables, queries.rows * width),
                             workspace.scratch<float>(Scratch::lengths, queries.rows),
                             static_cast<unsigned>(queries.rows), static_cast<unsigned>(width)};
  float* const copies = workspace.scratch<float>(Scratch::queries, queries.rows * queries.cols);
  if (is_pageable(queries.data)) queries = upload_queries(workspace, queries);
  const size_t cache = workspace.gpu().attribute(cudaDevAttrL2CacheSize);
  const HeadStart head{static_cast<const char*>(rows.data),
                       rows.rows * rows.format.bytes() > cache ? cache / 3 : 0};
  coarse_queries_kernel<<<coarse.count + (head.bytes ? head.kBlocks : 0), kThreads, 0,
                          workspace.stream()>>>(queries, copies, coarse, head);
  check(cudaGetLastError(), "launch the kernel that prepares queries");
  queries.data = copies;
  return coarse;
}

void launch_coarse(SearchPath path, const CoarsePass& pass, CudaGpu& gpu) {
#ifdef CUWHEEL_HAS_SM90A
  if (path == SearchPath::wgmma) return launch_coarse_wgmma(pass, gpu);
#endif
  path == SearchPath::mma ? launch_coarse_mma(pass, gpu) : launch_coarse_wmma(pass, gpu);
}

// Several blocks share a query's work if that saves more than merging their lists costs.
size_t slices_for(size_t queries, size_t bytes_scored_again) {
  constexpr size_t kBlockBytes = size_t{256} << 10, kMost = 32;
  return std::min(
      {ceil_div(bytes_scored_again, kBlockBytes), ceil_div(kSelectBlocks, queries), kMost});
}

}  // namespace

std::vector<size_t> filtered_top_k(SearchWorkspace& workspace, Score kind, Rows queries,
                                   StoredRows rows, const RowNorms& norms, const std::uint8_t* mask,
                                   Matrix<Key> out) {
  const CoarseQueries coarse = prepare(workspace, queries, rows);
  const bool is_half = rows.format.dtype == DType::float16;
  const SearchPath path =
      std::min(search_path(workspace.gpu().ordinal), is_half ? SearchPath::wgmma : SearchPath::mma);
  const bool has_notes = path == SearchPath::wgmma;

  constexpr size_t kTensorGain = 16;  // Over plain arithmetic.
  const size_t spans = ceil_div(rows.rows, kSpan), k = out.cols;
  const size_t chunk = Tiling(coarse.width * kSpan / kTensorGain).chunk(queries.rows, spans);
  float* const scores = workspace.scratch<float>(Scratch::scores, queries.rows * chunk);
  // Enough for close scores, and still a small part of the rows.
  const auto most_spans = static_cast<unsigned>(
      std::min<size_t>(2 * spans_for(k) + std::min<size_t>(spans / 8, 256), kMaxSpans));

  const size_t slices =
      slices_for(queries.rows, k * (has_notes ? quarters::kRows : kSpan) * rows.format.bytes());
  Key* const best = workspace.room_for(out);
  const Shortlists lists{
      slices > 1 ? workspace.scratch<Key>(Scratch::candidates, queries.rows * slices * k) : best,
      queries.rows, slices, k};
  static_assert(Tiling::kMaxGroup <= SearchWorkspace::kNotes);
  std::uint8_t* const is_doubtful = workspace.notes();
  std::fill_n(is_doubtful, queries.rows, 0);

  for (size_t first = 0; first < spans; first += chunk) {
    const size_t row = first * kSpan, count = std::min(chunk, spans - first);
    const CoarsePass pass{kind,
                          coarse,
                          rows.slice(row, count * kSpan),
                          is_half ? 1 : 1 / norms.longest(),
                          norms.squares() + row,
                          mask ? mask + row : nullptr,
                          scores,
                          static_cast<unsigned>(count)};
    launch_coarse(path, pass, workspace.gpu());
    launch_refine({pass, queries, row, norms.longest(), has_notes, most_spans, lists, is_doubtful},
                  workspace.stream());
  }
  if (slices > 1) launch_merge({lists.keys, queries.rows, slices * k}, k, best, workspace.stream());
  workspace.deliver(out, best);

  std::vector<size_t> doubtful;
  for (size_t q = 0; q < queries.rows; ++q) {
    if (is_doubtful[q]) doubtful.push_back(q);
  }
  return doubtful;
}

}  // namespace ck::cuda
