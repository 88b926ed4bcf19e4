#include "cpu/row_store.h"
#include "cpu/scores.h"
#include "cpu/walk.h"

namespace ck::cpu {
namespace {

// Adds up one entry of `table` for each byte of each code. Several codes at a time keep the
// additions from waiting for each other.
template <size_t kCodes>
void look_up(const float* table, const char* codes, size_t bytes, float* out) {
  float sums[kCodes] = {};
  for (size_t at = 0; at < bytes; at += 4, table += 4 * kCentroids) {
    for (size_t i = 0; i < kCodes; ++i) {
      const auto* const code = reinterpret_cast<const std::uint8_t*>(codes) + i * bytes + at;
      sums[i] += (table[code[0]] + table[kCentroids + code[1]]) +
                 (table[2 * kCentroids + code[2]] + table[3 * kCentroids + code[3]]);
    }
  }
  std::copy_n(sums, kCodes, out);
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
    const Kernels& kernels = *instruction_set().kernels;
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
    constexpr size_t kBlock = 1024, kAtOnce = 4, kLookUpCost = 8;
    const size_t bytes = subspaces_.code_bytes();
    scan<1, kBlock>(kind_, queries, count, kLookUpCost * bytes, mask, out, [&](Rows query) {
      return [&, table = table_for(query.data)](size_t first, Matrix<float> block) {
        size_t i = 0;
        for (; i + kAtOnce <= block.cols; i += kAtOnce) {
          look_up<kAtOnce>(table.data(), row(first + i), bytes, block.data + i);
        }
        for (; i < block.cols; ++i) look_up<1>(table.data(), row(first + i), bytes, block.data + i);
      };
    });
  }

 private:
  const float* centroids(size_t start) const {
    return reinterpret_cast<const float*>(codebook_->data) + start * kCentroids;
  }

  // The query's score against each centroid of each subspace. A code's padding finds zeros.
  std::vector<float> table_for(const float* query) const {
    std::vector<float> table(subspaces_.code_bytes() * kCentroids);
    const Kernels& kernels = *instruction_set().kernels;
    for (size_t s = 0; s < subspaces_.count; ++s) {
      const size_t start = subspaces_.start(s), length = subspaces_.start(s + 1) - start;
      kernels.centroid_scores(kind_, query + start, length, centroids(start),
                              &table[s * kCentroids]);
    }
    return table;
  }

  const Score kind_;
  const Subspaces subspaces_;
  StoragePtr codebook_;
};

}  // namespace

std::unique_ptr<CodeStore> make_code_store(Score kind, Subspaces subspaces) {
  return std::make_unique<Store>(kind, subspaces);
}

}  // namespace ck::cpu
