// Product quantisation.
#include "cuda/search/row_store.cuh"
#include "cuda/search/terms.cuh"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = kCentroids;

struct Codebook {
  const float* data;
  Subspaces subspaces;

  // Of a vector's part in a subspace against this thread's centroid.
  __device__ float score(Score kind, const float* vector, size_t subspace) const {
    float sum = 0;
    for (size_t j = subspaces.start(subspace), end = subspaces.start(subspace + 1); j < end; ++j) {
      sum = accumulate(kind, vector[j], data[j * kCentroids + threadIdx.x], sum);
    }
    return sum;
  }
};

// A thread encodes one vector in one subspace, so a warp reads each centroid together.
__global__ void __launch_bounds__(kThreads)
    encode_kernel(Codebook codebook, Rows vectors, std::uint8_t* codes) {
  constexpr unsigned kAtOnce = 16;
  const size_t bytes = codebook.subspaces.code_bytes(), subspace = blockIdx.x % bytes;
  const size_t row = blockIdx.x / bytes * kThreads + threadIdx.x;
  if (row >= vectors.rows) return;
  const size_t begin = codebook.subspaces.start(subspace),
               end = codebook.subspaces.start(subspace + 1);
  float least = INFINITY;
  unsigned nearest = 0;
  for (unsigned first = 0; subspace < codebook.subspaces.count && first < kCentroids;
       first += kAtOnce) {
    float sums[kAtOnce] = {};
    for (size_t j = begin; j < end; ++j) {
      const float value = vectors.data[row * vectors.stride + j];
#pragma unroll
      for (unsigned i = 0; i < kAtOnce; ++i) {
        sums[i] = accumulate<Score::squared_l2>(value, codebook.data[j * kCentroids + first + i],
                                                sums[i]);
      }
    }
#pragma unroll
    for (unsigned i = 0; i < kAtOnce; ++i) {
      if (sums[i] < least) least = sums[i], nearest = first + i;
    }
  }
  codes[row * bytes + subspace] = static_cast<std::uint8_t>(nearest);
}

// tables[query][subspace][centroid]. A code's padding finds zeros.
__global__ void __launch_bounds__(kThreads)
    table_kernel(Score kind, Codebook codebook, Rows queries, float* tables) {
  const size_t subspace = blockIdx.x, query = blockIdx.y;
  tables[(query * gridDim.x + subspace) * kCentroids + threadIdx.x] =
      subspace < codebook.subspaces.count
          ? codebook.score(kind, queries.data + query * queries.cols, subspace)
          : 0;
}

constexpr unsigned kCodesEach = 16, kBlockCodes = kThreads * kCodesEach;

// A block scores kBlockCodes codes for one query, with part of its table in shared memory at a
// time. Asking for only four blocks leaves the registers to have all of its loads in flight.
__global__ void __launch_bounds__(kThreads, 4)
    look_up_kernel(const float* tables, const unsigned* codes, unsigned words, unsigned count,
                   float* out) {
  constexpr unsigned kWordsAtOnce = 4;
  __shared__ float table[4 * kWordsAtOnce][kCentroids];
  const size_t query = blockIdx.y;
  const unsigned first_code = blockIdx.x * kBlockCodes + threadIdx.x;
  float sums[kCodesEach] = {};
  for (unsigned first = 0; first < words; first += kWordsAtOnce) {
    __syncthreads();
#pragma unroll
    for (unsigned s = 0; s < 4 * kWordsAtOnce; ++s) {
      const size_t at = ((query * words + first) * 4 + s) * kCentroids + threadIdx.x;
      table[s][threadIdx.x] = first + s / 4 < words ? tables[at] : 0;
    }
    __syncthreads();
    // A code's words are read together, because the blocks' codes do not all fit in the cache.
#pragma unroll
    for (unsigned i = 0; i < kCodesEach; ++i) {
      const unsigned* const code =
          codes + size_t{min(first_code + i * kThreads, count - 1)} * words;
#pragma unroll
      for (unsigned w = 0; w < kWordsAtOnce; ++w) {
        const unsigned word = first + w < words ? code[first + w] : 0;
        sums[i] += (table[4 * w][word & 0xff] + table[4 * w + 1][word >> 8 & 0xff]) +
                   (table[4 * w + 2][word >> 16 & 0xff] + table[4 * w + 3][word >> 24]);
      }
    }
  }
#pragma unroll
  for (unsigned i = 0; i < kCodesEach; ++i) {
    const unsigned code = first_code + i * kThreads;
    if (code < count) out[query * count + code] = sums[i];
  }
}

class Store final : public HeldRows<CodeStore> {
 public:
  Store(int gpu, Score kind, Subspaces subspaces)
      : HeldRows(gpu, subspaces.code_bytes()), kind_(kind), subspaces_(subspaces) {}

  void set_codebook(const float* codebook) override {
    SearchWorkspace workspace(gpu_);
    const size_t count = subspaces_.dim * kCentroids;
    if (codebook_.bytes() == 0) codebook_ = Buffer(count * sizeof(float));
    workspace.copy(codebook_.as<float>(), codebook, count);
    workspace.wait();
  }

  void encode(Rows vectors, std::uint8_t* codes) const override {
    SearchWorkspace workspace(gpu_);
    const size_t bytes = subspaces_.code_bytes();
    auto* const found = workspace.scratch<std::uint8_t>(Scratch::scores, vectors.rows * bytes);
    const Rows uploaded = upload_queries(workspace, vectors);
    const auto blocks = static_cast<unsigned>(ceil_div(vectors.rows, kThreads) * bytes);
    encode_kernel<<<blocks, kThreads, 0, workspace.stream()>>>(codebook(), uploaded, found);
    check(cudaGetLastError(), "launch the encoding kernel");
    workspace.download(Matrix<std::uint8_t>{codes, vectors.rows, bytes}, found);
  }

  void top_k(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const override {
    constexpr size_t kLookUpCost = 16, kMaxTableFloats = size_t{8} << 20;
    const size_t bytes = subspaces_.code_bytes();
    const Tiling tiling(kLookUpCost * bytes);
    const size_t group =
        std::min(tiling.group(count, out.cols), ceil_div(kMaxTableFloats, bytes * kCentroids));
    for (size_t q = 0; q < queries.rows; q += group) {
      SearchWorkspace workspace(gpu_);
      const Rows some = upload_queries(workspace, queries.row_slice(q, group));
      const auto rows = static_cast<unsigned>(some.rows);
      float* const tables =
          workspace.scratch<float>(Scratch::tables, some.rows * bytes * kCentroids);
      table_kernel<<<dim3(static_cast<unsigned>(bytes), rows), kThreads, 0, workspace.stream()>>>(
          kind_, codebook(), some, tables);
      check(cudaGetLastError(), "launch the kernel that makes tables");
      const auto score = [&](size_t first, size_t codes, float* scores) {
        const dim3 blocks(static_cast<unsigned>(ceil_div(codes, kBlockCodes)), rows);
        look_up_kernel<<<blocks, kThreads, 0, workspace.stream()>>>(
            tables, reinterpret_cast<const unsigned*>(row(first)), static_cast<unsigned>(bytes / 4),
            static_cast<unsigned>(codes), scores);
        check(cudaGetLastError(), "launch the kernel that scores codes");
      };
      select_into(workspace,
                  {kind_, some.rows, count, tiling.chunk(some.rows, count), out.cols,
                   upload_mask(workspace, mask, count)},
                  score, out.row_slice(q, group));
    }
  }

 private:
  Codebook codebook() const { return {codebook_.as<float>(), subspaces_}; }

  const Score kind_;
  const Subspaces subspaces_;
  Buffer codebook_;
};

}  // namespace

std::unique_ptr<CodeStore> CudaGpu::make_code_store(Score kind, Subspaces subspaces) {
  return std::make_unique<Store>(ordinal, kind, subspaces);
}

}  // namespace ck::cuda
