// Coarse scores of float16 rows on Hopper. setup.py builds this file for sm_90a alone.
//
// A block stays for many tiles of queries x rows. One thread has the copy engine fill a ring of
// stages in shared memory, and each group of four warps multiplies 64 queries from there. Two
// blocks can form a cluster, in which each fetches half of the rows for both. That spares the cache
// a third of its work.
#include "cuda/search/filter/coarse_scores.cuh"
#include "cuda/search/filter/hopper.cuh"
#include "cuda/search/filter/quarters.cuh"

namespace ck::cuda {
namespace {

constexpr unsigned kGroupWarps = 4, kGroupQueries = 64, kRows = 256, kBoxRows = kRows / 2;
constexpr unsigned kLineBytes = kDepth * sizeof(Half), kProductBytes = 16 * sizeof(Half);
constexpr unsigned kAlignment = 1024, kSharedBytes = 227 * 1024;

template <unsigned kGroups>
struct Ring {
  static constexpr unsigned kQueries = kGroups * kGroupQueries, kWarps = kGroups * kGroupWarps;
  static constexpr unsigned kStageBytes = (kQueries + kRows) * kLineBytes;
  static constexpr unsigned kStages = (kSharedBytes - 2 * kAlignment) / kStageBytes;

  unsigned start, stage = 0, parity = 0;

  __device__ unsigned queries() const { return start + stage * kStageBytes; }
  __device__ unsigned rows() const { return queries() + kQueries * kLineBytes; }
  __device__ unsigned filled() const { return start + kStages * kStageBytes + stage * 16; }
  __device__ unsigned emptied() const { return filled() + 8; }

  __device__ void advance() {
    if (++stage < kStages) return;
    stage = 0;
    parity ^= 1;
  }
};

// A launch takes it round to 0 again. The SearchWorkspace allows one launch at a time.
__device__ unsigned tiles_begun = 0;

// Neighbouring tiles have the same rows, which therefore come from memory once.
struct Tiles {
  unsigned cluster, across, count;

  // Memory serves some blocks faster, so each takes what is left, unless it has a partner.
  __device__ unsigned after(unsigned tile) const {
    return gridDim.x + (cluster == 1 ? atomicInc(&tiles_begun, count - 1) : tile);
  }
};

// Four lanes share two queries, and each has a quarter of every span. Each writes four spans of one
// query.
__device__ inline void write_best(const CoarsePass& pass, const float (&sums)[kRows / 2],
                                  unsigned upper_query, unsigned first_row,
                                  const float (&scales)[2]) {
  constexpr unsigned kSpans = kRows / kSpan, kEach = 2 * kSpans / quarters::kCount;
  float own[2 * kSpans];
#pragma unroll
  for (unsigned i = 0; i < 2 * kSpans; ++i) {
    const float* const pairs = sums + i % kSpans * (kSpan / 2) + i / kSpans * 2;
    own[i] = fmaxf(pairs[0], pairs[1]);
#pragma unroll
    for (unsigned at = 4; at < kSpan / 2; at += 4) {
      own[i] = fmaxf(own[i], fmaxf(pairs[at], pairs[at + 1]));
    }
  }

  const unsigned member = threadIdx.x % quarters::kCount;
  const float scale = member / 2 ? scales[1] : scales[0];
  float noted[kEach];
#pragma unroll
  for (unsigned i = 0; i < kEach; ++i) {
    const auto wanted_by = [&](unsigned other) {
      const float upper = other % 2 ? own[kEach + i] : own[i];
      return other / 2 ? (other % 2 ? own[3 * kEach + i] : own[2 * kEach + i]) : upper;
    };
    float best = wanted_by(member), second = -INFINITY;
    unsigned quarter = member;
#pragma unroll
    for (unsigned gap = 1; gap < quarters::kCount; ++gap) {
      const float score = __shfl_xor_sync(kAllLanes, wanted_by(member ^ gap), gap);
      if (score > best) quarter = member ^ gap;
      second = fmaxf(second, fminf(best, score));
      best = fmaxf(best, score);
    }
    noted[i] = quarters::with_note(best * scale, second * scale, quarter);
  }

  const unsigned query = upper_query + member / 2 * 8;
  const unsigned span = first_row / kSpan + member % 2 * kEach;
  if (query < pass.queries.count && span < pass.spans && pass.spans % kEach == 0) {
    float* const out = pass.out + size_t{query} * pass.spans + span;
    *reinterpret_cast<float4*>(out) = {noted[0], noted[1], noted[2], noted[3]};
    return;
  }
#pragma unroll
  for (unsigned i = 0; i < kEach; ++i) pass.write(query, span + i, noted[i]);
}

template <unsigned kGroups>
__device__ void fetch_tile(Ring<kGroups>& ring, const CoarsePass& pass, const Tiles& tiles,
                           const TensorMap& queries, const TensorMap& rows, unsigned first_query,
                           unsigned first_row) {
  for (unsigned column = 0; column < pass.queries.width; column += kDepth, ring.advance()) {
    await_phase(ring.emptied(), ring.parity ^ 1);
    arrive_expecting(ring.filled(), ring.kStageBytes);
    fetch_box(ring.queries(), queries, column, first_query, ring.filled());
    if (tiles.cluster == 2) {
      const unsigned row = blockIdx.x % 2 * kBoxRows;
      fetch_box_for_pair(ring.rows() + row * kLineBytes, rows, column, first_row + row,
                         ring.filled());
      continue;
    }
    for (unsigned row = 0; row < kRows; row += kBoxRows) {
      const unsigned to = ring.rows() + row * kLineBytes;
      if (tiles.across == 1) {
        fetch_box_once(to, rows, column, first_row + row, ring.filled());
      } else {
        fetch_box(to, rows, column, first_row + row, ring.filled());
      }
    }
  }
}

template <unsigned kGroups>
__device__ void score_tile(Ring<kGroups>& ring, const CoarsePass& pass, const Tiles& tiles,
                           unsigned warp, unsigned first_query, unsigned first_row) {
  const unsigned lane = threadIdx.x % kWarp, query = first_query + warp * 16 + lane / 4;
  float scales[2] = {pass.scale(query), pass.scale(query + 8)};
  const bool has_offsets =
      pass.kind != Score::dot || pass.mask || first_row + kRows > pass.rows.rows;
  float offsets[kRows / kWarp] = {};
  if (has_offsets) {
#pragma unroll
    for (unsigned i = 0; i < kRows / kWarp; ++i)
      offsets[i] = pass.offset(first_row + i * kWarp + lane);
  }

  const auto release = [&](unsigned barrier) {
    if (tiles.cluster == 1 && lane == 0) arrive(barrier);
    if (tiles.cluster == 2 && lane < 2) arrive_in(lane, barrier);
  };
  float sums[kRows / 2];
  unsigned previous = 0;
  for (unsigned column = 0; column < pass.queries.width; column += kDepth, ring.advance()) {
    const unsigned queries = ring.queries() + warp / kGroupWarps * kGroupQueries * kLineBytes;
    await_phase(ring.filled(), ring.parity);
    __syncwarp();
    begin_products();
#pragma unroll
    for (unsigned at = 0; at < kLineBytes; at += kProductBytes) {
      multiply_add_tiles(sums, tile_at(queries + at), tile_at(ring.rows() + at), column + at > 0);
    }
    end_products();
    await_products<1>();
    if (column > 0) release(previous);
    previous = ring.emptied();
  }
  await_products<0>();
  take_sums(sums);
  release(previous);

  // Otherwise only the best need be scaled, as no scale is negative.
  if (has_offsets) {
#pragma unroll
    for (unsigned i = 0; i < kRows / 4; ++i) {
      const unsigned row = i / 2 * 8 + i % 2, at = i / 2 * 4 + i % 2;
      const float offset = __shfl_sync(kAllLanes, offsets[row / kWarp], row % kWarp + lane % 4 * 2);
      sums[at] = fmaf(sums[at], scales[0], offset);
      sums[at + 2] = fmaf(sums[at + 2], scales[1], offset);
    }
    scales[0] = scales[1] = 1;
  }
  write_best(pass, sums, query, first_row, scales);
}

template <unsigned kGroups>
__global__ void __launch_bounds__((kGroups * kGroupWarps + 1) * kWarp, 1)
    coarse_wgmma_kernel(const __grid_constant__ TensorMap queries,
                        const __grid_constant__ TensorMap rows, const CoarsePass pass,
                        const Tiles tiles) {
  extern __shared__ uint4 stages[];
  __shared__ unsigned tile_of[Ring<kGroups>::kStages];  // Set for the stage that begins a tile.
  const auto start = static_cast<unsigned>(__cvta_generic_to_shared(stages));
  Ring<kGroups> ring{(start + kAlignment - 1) / kAlignment * kAlignment};
  if (threadIdx.x == 0) {
    for (auto each = ring; each.parity == 0; each.advance()) {
      init_barrier(each.filled(), 1);
      init_barrier(each.emptied(), ring.kWarps * tiles.cluster);
    }
    publish_barriers();
  }
  tiles.cluster == 2 ? sync_cluster() : __syncthreads();

  // The shuffle tells the compiler that a warp's lanes take each branch together.
  const unsigned warp = __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0);
  const auto first_query = [&](unsigned tile) { return tile % tiles.across * ring.kQueries; };
  const auto first_row = [&](unsigned tile) { return tile / tiles.across * kRows; };
  if (warp < ring.kWarps) {
    for (;;) {
      await_phase(ring.filled(), ring.parity);
      const unsigned tile = __shfl_sync(kAllLanes, tile_of[ring.stage], 0);
      if (tile >= tiles.count) break;
      score_tile(ring, pass, tiles, warp, first_query(tile), first_row(tile));
    }
  } else if (threadIdx.x % kWarp == 0) {
    for (unsigned tile = blockIdx.x, next;; tile = next) {
      await_phase(ring.emptied(), ring.parity ^ 1);
      tile_of[ring.stage] = tile;
      if (tile >= tiles.count) break;
      next = tiles.after(tile);
      fetch_tile(ring, pass, tiles, queries, rows, first_query(tile), first_row(tile));
    }
    arrive(ring.filled());  // An empty stage tells the others to stop.
  }
  // The other block may yet arrive at this one's barriers.
  __syncwarp();
  if (tiles.cluster == 2) sync_cluster();
}

template <unsigned kGroups>
void launch(const CoarsePass& pass, unsigned processors, cudaStream_t stream) {
  using Shape = Ring<kGroups>;
  constexpr int kRingBytes = Shape::kStages * Shape::kStageBytes + 2 * kAlignment;
  const auto across = static_cast<unsigned>(ceil_div(pass.queries.count, Shape::kQueries));
  const auto down = static_cast<unsigned>(ceil_div(pass.rows.rows, kRows));
  const Tiles tiles{across % 2 == 0 && processors > 1 ? 2u : 1u, across, across * down};
  const TensorMap queries =
      tensor_map({pass.queries.data, pass.queries.count, pass.queries.width}, Shape::kQueries);
  const TensorMap rows = tensor_map(
      {static_cast<const Half*>(pass.rows.data), pass.rows.rows, pass.rows.format.width}, kBoxRows);

  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {tiles.cluster, 1, 1};
  cudaLaunchConfig_t config{};
  config.gridDim = std::min(tiles.count, processors / tiles.cluster * tiles.cluster);
  config.blockDim = (Shape::kWarps + 1) * kWarp;
  config.dynamicSmemBytes = kRingBytes;
  config.stream = stream;
  config.attrs = &cluster;
  config.numAttrs = 1;
  const auto kernel = coarse_wgmma_kernel<kGroups>;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kRingBytes),
        "reserve shared memory");
  check(cudaLaunchKernelEx(&config, kernel, queries, rows, pass, tiles),
        "launch the tensor-core kernel");
}

}  // namespace

void launch_coarse_wgmma(const CoarsePass& pass, CudaGpu& gpu) {
  const unsigned processors = gpu.attribute(cudaDevAttrMultiProcessorCount);
  pass.queries.count <= kGroupQueries ? launch<1>(pass, processors, gpu.stream())
                                      : launch<2>(pass, processors, gpu.stream());
}

}  // namespace ck::cuda
