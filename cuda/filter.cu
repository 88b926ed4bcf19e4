#include "filter.cuh"

#include <cuda_fp16.h>
#include <mma.h>

#include "rescore.cuh"
#include "row_store.cuh"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 256, kWarps = kThreads / kWarp;
constexpr float kShortest = 1e-15f;  // Below this, a squared length is not reliable in float32.

// A warp takes a row. Floats that are not negative are ordered as their bits are.
__global__ void __launch_bounds__(kThreads)
    norm_kernel(StoredRows rows, float* squares, unsigned* largest, Index first_block) {
  const size_t row = (first_block + blockIdx.x) * kWarps + threadIdx.x / kWarp;
  if (row >= rows.rows) return;
  float sum = 0;
  for (size_t col = threadIdx.x % kWarp; col < rows.format.width / 4; col += kWarp) {
    const float4 four = rows.four(row, col);
    sum = accumulate<Score::dot>(four, four, sum);
  }
  sum = warp_sum(sum);
  if (threadIdx.x % kWarp != 0) return;
  squares[row] = sum;
  atomicMax(largest, same_bits<unsigned>(sum));
}

constexpr unsigned kTileRows = 128;
constexpr unsigned kDepth = 64;  // Elements of each row in shared memory at a time.

// The queries at length 1 in float16, padded with zeros to whole tiles both ways.
struct RoughQueries {
  Half* data;
  float* lengths;
  unsigned count, width;
};

__global__ void __launch_bounds__(kThreads) roughen_kernel(Rows queries, RoughQueries out) {
  const size_t query = blockIdx.x * kWarps + threadIdx.x / kWarp, lane = threadIdx.x % kWarp;
  const size_t cols = query < queries.rows ? queries.cols : 0, start = query * queries.cols;
  float sum = 0;
  for (size_t i = lane; i < cols; i += kWarp)
    sum += queries.data[start + i] * queries.data[start + i];
  const float length = sqrtf(warp_sum(sum)), scale = length > kShortest ? 1 / length : 0;
  for (size_t i = lane; i < out.width; i += kWarp) {
    out.data[query * out.width + i] = narrow(i < cols ? queries.data[start + i] * scale : 0.0f);
  }
  if (lane == 0) out.lengths[query] = length;
}

// A rough score is larger for a better row: the dot product, or for l2 twice that less the row's
// squared length.
struct Pass {
  Score kind;
  RoughQueries queries;
  StoredRows rows;
  float row_scale;  // Brings float32 rows into the range of float16.
  const float* squares;
  const std::uint8_t* mask;
  float* out;  // queries x spans.
  unsigned spans;
};

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
constexpr unsigned kPitch = kDepth + 8;  // The padding spreads rows over the banks.
constexpr unsigned kFragment = 16;

// Carries a slab of kCount rows through registers into shared memory, as float16. The stop in
// registers lets the next slab load while this one is being used.
template <class T, unsigned kCount>
struct SlabLoader {
  static constexpr unsigned kItems = sizeof(uint4) / sizeof(T), kLanes = kDepth / kItems;
  static constexpr unsigned kRowsAtOnce = kThreads / kLanes;

  const uint4* first;  // This thread's part of the first slab.
  unsigned width;
  int rows_left;
  uint4 held[kCount / kRowsAtOnce];

  __device__ SlabLoader(const void* data, size_t rows, size_t cols, size_t first_row)
      : width(static_cast<unsigned>(cols / kItems)) {
    const size_t row = first_row + threadIdx.x / kLanes;
    first = static_cast<const uint4*>(data) + row * width + threadIdx.x % kLanes;
    rows_left = static_cast<int>(rows - row);
  }

  __device__ void fetch(unsigned first_col) {
    const unsigned at = first_col / kItems;
    const int rows = at + threadIdx.x % kLanes < width ? rows_left : 0;
#pragma unroll
    for (unsigned i = 0; i < kCount / kRowsAtOnce; ++i) {
      const unsigned row = i * kRowsAtOnce;
      held[i] = static_cast<int>(row) < rows ? __ldg(first + (size_t{row} * width + at)) : uint4{};
    }
  }

  __device__ void store(Half* slab, float scale) const {
#pragma unroll
    for (unsigned i = 0; i < kCount / kRowsAtOnce; ++i) {
      Half* const to =
          slab + (i * kRowsAtOnce + threadIdx.x / kLanes) * kPitch + threadIdx.x % kLanes * kItems;
      const auto rough = [=](unsigned bits) { return narrow(same_bits<float>(bits) * scale).bits; };
      if (sizeof(T) == sizeof(Half)) {
        *reinterpret_cast<uint4*>(to) = held[i];
      } else {
        *reinterpret_cast<Half4*>(to) = {rough(held[i].x), rough(held[i].y), rough(held[i].z),
                                         rough(held[i].w)};
      }
    }
  }
};
#endif

// A second block on a multiprocessor multiplies while the first waits, if its registers allow one.
template <class T, unsigned kQueries>
constexpr int kResident = sizeof(T) == sizeof(Half) || kQueries == 64 ? 2 : 1;

// A block takes kTileRows rows and kQueries queries; a warp takes one span and half of the queries.
// Neighbouring blocks share their rows, which are then read from memory once.
template <class T, unsigned kQueries>
__global__ void __launch_bounds__(kThreads, (kResident<T, kQueries>))
    rough_kernel(const Pass pass) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
  namespace wmma = nvcuda::wmma;
  constexpr unsigned kDown = kSpan / kFragment, kAcross = kQueries / 2 / kFragment;
  static_assert(kWarps == 2 * kTileRows / kSpan);
  __shared__ __align__(32) Half row_slab[kTileRows * kPitch];
  __shared__ __align__(32) Half query_slab[kQueries * kPitch];
  __shared__ float offsets[kTileRows];

  const unsigned query_tiles = (pass.queries.count + kQueries - 1) / kQueries;
  const size_t first_row = size_t{blockIdx.x / query_tiles} * kTileRows;
  const unsigned first_query = blockIdx.x % query_tiles * kQueries;
  const unsigned warp = threadIdx.x / kWarp, lane = threadIdx.x % kWarp;
  const unsigned own_row = warp / 2 * kSpan, own_query = warp % 2 * (kQueries / 2);
  if (threadIdx.x < kTileRows) {
    const size_t row = first_row + threadIdx.x;
    const bool counts = row < pass.rows.rows && (!pass.mask || pass.mask[row]);
    offsets[threadIdx.x] = !counts ? -INFINITY : pass.kind == Score::dot ? 0 : -pass.squares[row];
  }

  SlabLoader<T, kTileRows> row_loader(pass.rows.data, pass.rows.rows, pass.rows.format.width,
                                      first_row);
  SlabLoader<Half, kQueries> query_loader(pass.queries.data, pass.queries.count, pass.queries.width,
                                          first_query);
  wmma::fragment<wmma::accumulator, kFragment, kFragment, kFragment, float> sums[kDown][kAcross];
#pragma unroll
  for (unsigned i = 0; i < kDown * kAcross; ++i)
    wmma::fill_fragment(sums[i / kAcross][i % kAcross], 0.0f);

  row_loader.fetch(0);
  query_loader.fetch(0);
  for (unsigned col = 0; col < pass.queries.width; col += kDepth) {
    row_loader.store(row_slab, pass.row_scale);
    query_loader.store(query_slab, 1);
    __syncthreads();
    row_loader.fetch(col + kDepth);
    query_loader.fetch(col + kDepth);
    // Unrolled, the address of each fragment would take a register.
#pragma unroll(kResident<T, kQueries> == 1 ? kDepth / kFragment : 1)
    for (unsigned depth = 0; depth < kDepth; depth += kFragment) {
      const auto at = [=](const Half* slab, unsigned line) {
        return reinterpret_cast<const __half*>(slab) + line * kPitch + depth;
      };
      wmma::fragment<wmma::matrix_a, kFragment, kFragment, kFragment, __half, wmma::row_major>
          rows[kDown];
#pragma unroll
      for (unsigned i = 0; i < kDown; ++i) {
        wmma::load_matrix_sync(rows[i], at(row_slab, own_row + i * kFragment), kPitch);
      }
#pragma unroll
      for (unsigned j = 0; j < kAcross; ++j) {
        wmma::fragment<wmma::matrix_b, kFragment, kFragment, kFragment, __half, wmma::col_major>
            queries;
        wmma::load_matrix_sync(queries, at(query_slab, own_query + j * kFragment), kPitch);
#pragma unroll
        for (unsigned i = 0; i < kDown; ++i)
          wmma::mma_sync(sums[i][j], rows[i], queries, sums[i][j]);
      }
    }
    __syncthreads();
  }

  // Which lane holds which sum is not documented, so they pass through the slab that is now free.
  static_assert(kWarps * kSpan * kFragment * sizeof(float) <= sizeof row_slab);
  float* const tile = reinterpret_cast<float*>(row_slab) + warp * kSpan * kFragment;
  const size_t span = (first_row + own_row) / kSpan;
#pragma unroll
  for (unsigned j = 0; j < kAcross; ++j) {
#pragma unroll
    for (unsigned i = 0; i < kDown; ++i) {
      wmma::store_matrix_sync(tile + i * kFragment * kFragment, sums[i][j], kFragment,
                              wmma::mem_row_major);
    }
    __syncwarp();
    const unsigned query = first_query + own_query + j * kFragment + lane % kFragment;
    const float length = query < pass.queries.count ? pass.queries.lengths[query] : 0;
    const float scale = length / pass.row_scale * (pass.kind == Score::dot ? 1 : 2);
    float best = -INFINITY;
#pragma unroll
    for (unsigned row = 0; row < kSpan; row += kWarp / kFragment) {
      best = fmaxf(best, fmaf(tile[row * kFragment + lane], scale,
                              offsets[own_row + row + lane / kFragment]));
    }
    best = fmaxf(best, __shfl_xor_sync(~0u, best, kFragment));
    if (lane < kFragment && query < pass.queries.count && span < pass.spans) {
      pass.out[size_t{query} * pass.spans + span] = best;
    }
    __syncwarp();
  }
#endif
}

// What bounds the error of a rough score against a float32 one, as a share of the two lengths'
// product: rounding both to float16, and adding up `width` terms twice, perhaps by truncation.
__device__ float rough_error(size_t width) { return 0x1p-10f + (width + 64) * 0x1p-21f; }

__global__ void __launch_bounds__(kThreads)
    verdict_kernel(Score kind, RoughQueries queries, float longest, Matrix<const Key> spans,
                   Matrix<const Key> best, std::uint8_t* stands) {
  const unsigned query = blockIdx.x * kThreads + threadIdx.x;
  if (query >= queries.count) return;
  const Key last_span = spans.data[(query + 1) * spans.cols - 1];
  const Key worst = best.data[(query + 1) * best.cols - 1];
  const float length = queries.lengths[query], bound = key_score(Score::dot, last_span);
  float error = rough_error(queries.width) * length * longest, reached = key_score(kind, worst);
  if (kind == Score::squared_l2) {
    error = 2 * error + (queries.width + 64) * 0x1p-22f * (length + longest) * (length + longest);
    reached = length * length - reached;
  }
  const bool saw_all = last_span == kNoKey || bound == -INFINITY;
  stands[query] = saw_all || (worst != kNoKey && length > kShortest && reached > bound + error);
}

template <class T>
void launch_rough(const Pass& pass, cudaStream_t stream) {
  const auto tiles = static_cast<unsigned>(ceil_div(pass.rows.rows, kTileRows));
  if (pass.queries.count <= 64) {
    rough_kernel<T, 64><<<tiles, kThreads, 0, stream>>>(pass);
  } else {
    const auto blocks = static_cast<unsigned>(tiles * ceil_div(pass.queries.count, 128));
    rough_kernel<T, 128><<<blocks, kThreads, 0, stream>>>(pass);
  }
  check(cudaGetLastError(), "launch the tensor-core kernel");
}

}  // namespace

bool has_tensor_cores() {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, verdict_kernel), "load the kernels");
  return attributes.ptxVersion >= 70;
}

void RowNorms::measure(Session& session, StoredRows rows) {
  if (rows.rows <= known_) return;
  if (squares_.bytes() < (rows.rows + 1) * sizeof(float)) {
    squares_ = Buffer((rows.rows + rows.rows / 2 + 1) * sizeof(float));
    known_ = 0;
  }
  float* const largest = squares_.as<float>();
  if (known_ == 0)
    check(cudaMemsetAsync(largest, 0, sizeof(float), session.stream()), "clear memory");
  const StoredRows fresh = rows.slice(known_, rows.rows);
  float* const out = largest + 1 + known_;
  launch_in_runs(pieces(fresh.rows, kWarps), kWarps * rows.format.width,
                 "launch the kernel that measures rows", [&](Index first, unsigned blocks) {
                   norm_kernel<<<blocks, kThreads, 0, session.stream()>>>(
                       fresh, out, squares_.as<unsigned>(), first);
                 });
  float square = 0;
  session.download(Matrix<float>{&square, 1, 1}, largest);
  // A bound that is too high only makes fewer answers stand.
  longest_ = std::max(std::sqrt(square), kShortest);
  known_ = rows.rows;
}

std::vector<size_t> filtered_top_k(Session& session, Score kind, Rows queries, StoredRows rows,
                                   const RowNorms& norms, const std::uint8_t* mask,
                                   Matrix<Key> out) {
  const cudaStream_t stream = session.stream();
  const size_t padded = ceil_div(queries.rows, kWarps) * kWarps;
  const size_t width = ceil_div(queries.cols, kDepth) * kDepth;
  const RoughQueries rough{session.scratch<Half>(Scratch::tables, padded * width),
                           session.scratch<float>(Scratch::lengths, padded),
                           static_cast<unsigned>(queries.rows), static_cast<unsigned>(width)};
  roughen_kernel<<<static_cast<unsigned>(padded / kWarps), kThreads, 0, stream>>>(queries, rough);
  check(cudaGetLastError(), "launch the kernel that prepares queries");

  const bool is_half = rows.format.dtype == DType::float16;
  const auto score = [&](size_t first, size_t count, float* scores) {
    const size_t row = first * kSpan;
    const Pass pass{kind,
                    rough,
                    rows.slice(row, count * kSpan),
                    is_half ? 1 : 1 / norms.longest(),
                    norms.squares() + row,
                    mask ? mask + row : nullptr,
                    scores,
                    static_cast<unsigned>(count)};
    is_half ? launch_rough<Half>(pass, stream) : launch_rough<float>(pass, stream);
  };
  constexpr size_t kTensorGain = 8;  // Over plain arithmetic, at the least.
  const size_t spans = ceil_div(rows.rows, kSpan);
  const size_t chunk = Tiling(width * kSpan / kTensorGain).chunk(queries.rows, spans);
  Matrix<const Key> chosen{nullptr, 0, 0};
  select(session, {Score::dot, queries.rows, spans, chunk, spans_for(out.cols), nullptr}, score,
         [&](size_t, Matrix<const Key> keys) { chosen = keys; });

  const Key* const best = rescore(session, kind, queries, rows, {chosen, kSpan, mask}, out.cols);
  auto* const verdicts = session.scratch<std::uint8_t>(Scratch::verdicts, queries.rows);
  verdict_kernel<<<static_cast<unsigned>(ceil_div(queries.rows, kThreads)), kThreads, 0, stream>>>(
      kind, rough, norms.longest(), chosen, Matrix<const Key>{best, queries.rows, out.cols},
      verdicts);
  check(cudaGetLastError(), "launch the kernel that checks answers");
  std::vector<std::uint8_t> stands(queries.rows);
  session.copy(stands.data(), verdicts, queries.rows);
  session.download(out, best);

  std::vector<size_t> doubtful;
  for (size_t q = 0; q < queries.rows; ++q) {
    if (!stands[q]) doubtful.push_back(q);
  }
  return doubtful;
}

}  // namespace ck::cuda
