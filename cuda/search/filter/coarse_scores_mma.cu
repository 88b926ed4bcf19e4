// Coarse scores from sm_80 on. A block keeps its queries in shared memory, and each warp reads its
// spans straight into the registers that the tensor cores take, so no warp waits for another.
//
// A product is the same in any order of its terms. So a lane takes whichever elements of a row a
// 16-byte load gives it, and the queries are laid out to match.
#include <numeric>

#include "cuda/search/filter/coarse_scores.cuh"

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define CK_HAS_MMA
#include "cuda/search/filter/ptx.cuh"
#endif

namespace ck::cuda {
namespace {

// The shape of one multiply_add().
constexpr unsigned kTileQueries = 16, kTileDepth = 16;

#ifdef CK_HAS_MMA
constexpr unsigned kTileRows = 8, kTilesDown = kSpan / kTileRows;
constexpr unsigned kTeam = 4;  // The lanes that share a line of a tile.

// Holds a step of one span: 128 bytes of each row.
template <class T>
struct SpanReader {
  static constexpr unsigned kLoads = 2, kItems = sizeof(uint4) / sizeof(T);
  static constexpr unsigned kFours = kItems / 4, kTilesDeep = kLoads * kFours;

  const uint4* rows[kTilesDown];
  uint4 held[kTilesDown][kLoads];

  // The column of the four elements that a member of a team has of the `deep`th tile.
  __device__ static unsigned column(unsigned deep, unsigned member) {
    return (deep / kFours * kTeam + member) * kItems + deep % kFours * 4;
  }

  // Eight lanes are served at a time. If their two rows start in different halves of the 128 bytes,
  // they do not meet in the cache's banks.
  __device__ static bool swaps() { return threadIdx.x / kTeam % 2; }

  // Past the end is the last row again, which its offset rules out.
  __device__ void aim(const StoredRows& from, unsigned span) {
#pragma unroll
    for (unsigned i = 0; i < kTilesDown; ++i) {
      const size_t row = size_t{span} * kSpan + i * kTileRows + threadIdx.x % kWarp / kTeam;
      rows[i] = static_cast<const uint4*>(from.data) +
                (row < from.rows ? row : from.rows - 1) * (from.format.width / kItems);
    }
  }

  // Past the end are the last elements again, which meet zeros in the queries.
  __device__ void fetch(const StoredRows& from, unsigned first_deep) {
    const auto last = static_cast<unsigned>(from.format.width / kItems - 1);
    const unsigned first = first_deep / kFours * kTeam + threadIdx.x % kTeam;
#pragma unroll
    for (unsigned i = 0; i < kTilesDown * kLoads; ++i) {
      held[i / kLoads][i % kLoads] =
          load_ahead(rows[i / kLoads] + min(first + (i % kLoads ^ swaps()) * kTeam, last));
    }
  }

  __device__ uint2 tile(unsigned down, unsigned deep, float scale) const {
    const uint4 own = held[down][deep / kFours], other = held[down][deep / kFours ^ 1];
    const uint4 bits = swaps() ? other : own;
    if (kFours == 2) return deep % 2 ? uint2{bits.z, bits.w} : uint2{bits.x, bits.y};
    const auto four = same_bits<float4>(bits);
    return {narrow_pair(four.x * scale, four.y * scale),
            narrow_pair(four.z * scale, four.w * scale)};
  }
};

// Lays out the queries as tiles[deep - begin][across][lane].
template <class T, unsigned kAcross>
__device__ void load_queries(const CoarseQueries& queries, unsigned first_query, unsigned begin,
                             unsigned end, uint4* tiles) {
  __syncthreads();
  const unsigned lane = threadIdx.x % kWarp;
  for (unsigned deep = begin + threadIdx.x / kWarp; deep < end; deep += blockDim.x / kWarp) {
    const Half* const from = queries.data + SpanReader<T>::column(deep, lane % kTeam);
    uint2 fours[2 * kAcross];
#pragma unroll
    for (unsigned i = 0; i < 2 * kAcross; ++i) {
      const size_t query = min(first_query + i * 8 + lane / kTeam, queries.count - 1);
      fours[i] = __ldg(reinterpret_cast<const uint2*>(from + query * queries.width));
    }
#pragma unroll
    for (unsigned i = 0; i < kAcross; ++i) {
      const uint2 upper = fours[2 * i], lower = fours[2 * i + 1];
      tiles[((deep - begin) * kAcross + i) * kWarp + lane] = {upper.x, lower.x, upper.y, lower.y};
    }
  }
  __syncthreads();
}

// Lane i has the offset of the span's row i.
template <unsigned kAcross>
__device__ void write_best(const CoarsePass& pass, unsigned first_query, unsigned span,
                           float offset, const float* scales,
                           const float (&sums)[kAcross][kTilesDown][4]) {
  const unsigned line = threadIdx.x % kWarp / kTeam, member = threadIdx.x % kTeam;
  float offsets[2 * kTilesDown];
#pragma unroll
  for (unsigned r = 0; r < 2 * kTilesDown; ++r) {
    offsets[r] = __shfl_sync(kAllLanes, offset, r / 2 * kTileRows + 2 * member + r % 2);
  }
#pragma unroll
  for (unsigned q = 0; q < 2 * kAcross; q += kTeam) {
    float kept = 0;
#pragma unroll
    for (unsigned i = q; i < q + kTeam; ++i) {
      const float scale = scales[i * 8 + line];
      float best = -INFINITY;
#pragma unroll
      for (unsigned r = 0; r < 2 * kTilesDown; ++r) {
        best = fmaxf(best, fmaf(sums[i / 2][r / 2][i % 2 * 2 + r % 2], scale, offsets[r]));
      }
      best = fmaxf(best, __shfl_xor_sync(kAllLanes, best, 1));
      best = fmaxf(best, __shfl_xor_sync(kAllLanes, best, 2));
      if (i - q == member) kept = best;
    }
    pass.write(first_query + (q + member) * 8 + line, span, kept);
  }
}
#endif

// Shared memory holds `slab` tiles' depth of kAcross tiles of queries. Longer queries are loaded
// again for every round of spans. Neighbouring blocks take the same spans for different queries,
// so the rows come from memory once.
template <class T, unsigned kAcross, unsigned kWarps>
__global__ void __launch_bounds__(kWarps* kWarp, 1)
    coarse_mma_kernel(const CoarsePass pass, unsigned slab) {
#ifdef CK_HAS_MMA
  constexpr unsigned kQueries = kAcross * kTileQueries, kStep = SpanReader<T>::kTilesDeep;
  extern __shared__ uint4 query_tiles[];
  __shared__ float scales[kQueries];
  const unsigned groups = (pass.queries.count + kQueries - 1) / kQueries;
  const unsigned first_query = blockIdx.x % groups * kQueries;
  const unsigned start = blockIdx.x / groups * kWarps, stride = gridDim.x / groups * kWarps;
  // The shuffle tells the compiler that a warp's lanes take each branch together.
  const unsigned warp = __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0), lane = threadIdx.x % kWarp;
  const unsigned depth = pass.queries.width / kTileDepth;
  if (threadIdx.x < kQueries) scales[threadIdx.x] = pass.scale(first_query + threadIdx.x);

  SpanReader<T> reader;
  reader.aim(pass.rows, start + warp);
  reader.fetch(pass.rows, 0);
  for (unsigned span = start + warp; span - warp < pass.spans; span += stride) {
    const float offset = pass.offset(size_t{span} * kSpan + lane);
    float sums[kAcross][kTilesDown][4] = {};
    for (unsigned begin = 0; begin < depth; begin += slab) {
      const unsigned end = min(begin + slab, depth);
      if (slab < depth || span - warp == start) {
        load_queries<T, kAcross>(pass.queries, first_query, begin, end, query_tiles);
      }
      if (span >= pass.spans) continue;
#pragma unroll 1
      for (unsigned deep = begin; deep < end; deep += kStep) {
        uint2 rows[kStep][kTilesDown];
#pragma unroll
        for (unsigned i = 0; i < kStep * kTilesDown; ++i) {
          rows[i / kTilesDown][i % kTilesDown] =
              reader.tile(i % kTilesDown, i / kTilesDown, pass.row_scale);
        }
        const bool last = deep + kStep == depth;
        if (last) reader.aim(pass.rows, span + stride);
        reader.fetch(pass.rows, last ? 0 : deep + kStep);
#pragma unroll
        for (unsigned i = 0; i < kStep * kAcross; ++i) {
          const uint4 queries = query_tiles[((deep - begin) * kAcross + i) * kWarp + lane];
#pragma unroll
          for (unsigned down = 0; down < kTilesDown; ++down) {
            multiply_add(sums[i % kAcross][down], queries, rows[i / kAcross][down]);
          }
        }
      }
    }
    write_best(pass, first_query, span, offset, scales, sums);
  }
#endif
}

template <class T, unsigned kAcross, unsigned kWarps>
void launch(const CoarsePass& pass, CudaGpu& gpu) {
  constexpr size_t kQueries = kAcross * kTileQueries, kColumnBytes = kQueries * sizeof(Half);
  const size_t room =
      gpu.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - kQueries * sizeof(float);
  const size_t columns =
      std::min<size_t>(pass.queries.width, room / kColumnBytes / kDepth * kDepth);
  // The fewest blocks that fill every multiprocessor equally often.
  const size_t groups = ceil_div(pass.queries.count, kQueries);
  const size_t processors = gpu.attribute(cudaDevAttrMultiProcessorCount);
  const auto blocks = static_cast<unsigned>(
      std::min(std::lcm(processors, groups), groups * ceil_div(pass.spans, kWarps)));
  const auto kernel = coarse_mma_kernel<T, kAcross, kWarps>;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(room)),
        "reserve shared memory");
  kernel<<<blocks, kWarps * kWarp, columns * kColumnBytes, gpu.stream()>>>(
      pass, static_cast<unsigned>(columns / kTileDepth));
  check(cudaGetLastError(), "launch the tensor-core kernel");
}

// Few queries leave registers for more warps, and so for more loads in flight.
template <class T>
void launch(const CoarsePass& pass, CudaGpu& gpu) {
  pass.queries.count <= 64 ? launch<T, 4, 12>(pass, gpu) : launch<T, 8, 8>(pass, gpu);
}

}  // namespace

void launch_coarse_mma(const CoarsePass& pass, CudaGpu& gpu) {
  pass.rows.format.dtype == DType::float16 ? launch<Half>(pass, gpu) : launch<float>(pass, gpu);
}

}  // namespace ck::cuda
