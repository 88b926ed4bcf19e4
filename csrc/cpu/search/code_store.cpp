#include "cpu/array/walk.h"
#include "cpu/runtime/backend.h"
#include "cpu/search/row_store.h"
#include "cpu/search/simd/scores.h"

namespace ck::cpu {
namespace {

// Adds up one entry of `table` for each byte of a code. An entry holds kLanes queries side by side,
// so that one lookup serves them all with vector instructions.
template <size_t kLanes>
void look_up(const float* table, const char* code, size_t bytes, float (&sums)[kLanes]) {
  for (size_t at = 0; at < bytes; at += 4, table += 4 * kCentroids * kLanes) {
    std::uint32_t word;  // One load for four bytes. Every supported processor is little-endian.
    std::memcpy(&word, code + at, sizeof word);
    const auto entry = [&](size_t i) {
      return table + (i * kCentroids + (word >> 8 * i & 0xff)) * kLanes;
    };
    const float *a = entry(0), *b = entry(1), *c = entry(2), *d = entry(3);
    // Unrolled whole before it is vectorised, it would stay scalar.
    CK_UNROLL(4)
    for (size_t q = 0; q < kLanes; ++q) sums[q] += (a[q] + b[q]) + (c[q] + d[q]);
  }
}

class Store final : public HeldRows<CodeStore> {
 public:
  Store(Score kind, Subspaces subspaces)
      : HeldRows(subspaces.code_bytes()), kind_(kind), subspaces_(subspaces) {}

  void set_codebook(const float* codebook) override {
    const size_t bytes = subspaces_.dim * kCentroids * sizeof(float);
    if (!codebook_) codebook_ = backend().allocate(bytes, Memory::device);
    std::memcpy(codebook_->data, codebook, bytes);
  }

  void encode(Rows vectors, std::uint8_t* codes) const override {
    constexpr Index kTaskRows = 256;
    const Kernels& kernels = score_kernels();
    const size_t bytes = subspaces_.code_bytes();
    for_each_piece(vectors.rows, kTaskRows, [&](Index begin, Index end) {
      std::fill(codes + begin * bytes, codes + end * bytes, 0);
      // One subspace at a time, so that its centroids stay in the cache.
      for (size_t s = 0; s < subspaces_.count; ++s) {
        const size_t start = subspaces_.start(s), length = subspaces_.start(s + 1) - start;
        kernels.nearest(vectors.row_slice(begin, end - begin).col_slice(start, length),
                        centroids(start), codes + begin * bytes + s, bytes);
      }
    });
  }

  void top_k(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const override {
    constexpr size_t kFew = 4, kLanes = 16;
    queries.rows <= kFew ? search<1>(queries, count, mask, out)
                         : search<kLanes>(queries, count, mask, out);
  }

 private:
  template <size_t kLanes>
  void search(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const {
    constexpr size_t kBlock = 256, kLookUpCost = 8;
    const size_t bytes = subspaces_.code_bytes();
    scan<kLanes, kBlock>(kind_, queries, count, kLookUpCost * bytes, mask, out, [&](Rows some) {
      return [&, table = table_for(some, kLanes)](size_t first, Matrix<float> block) {
        const auto* const entries = reinterpret_cast<const float*>(table->data);
        const char* code = row(first);
        for (size_t i = 0; i < block.cols; ++i, code += bytes) {
          float sums[kLanes] = {};
          look_up(entries, code, bytes, sums);
          // A block has room for kLanes queries, however many there are.
          for (size_t q = 0; q < kLanes; ++q) block.row(q)[i] = sums[q];
        }
      };
    });
  }

  const float* centroids(size_t start) const {
    return reinterpret_cast<const float*>(codebook_->data) + start * kCentroids;
  }

  // table[subspace][centroid][query] holds the scores. A code's padding finds zeros.
  StoragePtr table_for(Rows queries, size_t lanes) const {
    const size_t size = subspaces_.code_bytes() * kCentroids * lanes;
    StoragePtr storage = backend().allocate(size * sizeof(float), Memory::device);
    auto* const table = reinterpret_cast<float*>(storage->data);
    std::fill_n(table, size, 0.0f);
    const Kernels& kernels = score_kernels();
    for (size_t s = 0; s < subspaces_.count; ++s) {
      const size_t start = subspaces_.start(s), length = subspaces_.start(s + 1) - start;
      for (size_t q = 0; q < queries.rows; ++q) {
        float scores[kCentroids];
        kernels.centroid_scores(kind_, queries.row(q) + start, length, centroids(start), scores);
        for (size_t c = 0; c < kCentroids; ++c) table[(s * kCentroids + c) * lanes + q] = scores[c];
      }
    }
    return storage;
  }

  const Score kind_;
  const Subspaces subspaces_;
  StoragePtr codebook_;
};

}  // namespace

std::unique_ptr<CodeStore> Cpu::make_code_store(Score kind, Subspaces subspaces) {
  return std::make_unique<Store>(kind, subspaces);
}

}  // namespace ck::cpu
